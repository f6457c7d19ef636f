import type { RunRecord } from '../../src/runs/record/run-record.ts';
import { BYTES_PER_TOKEN, printingModel, repeatedShare } from '../../test/helpers/long-tasks.ts';
import { type ProviderRequest, startProvider } from '../../test/helpers/provider.ts';
import type { Home } from './home.ts';
import { type Bench, number } from './report.ts';

const SMALL_WINDOW = 8000;
const OUTPUT_BYTES = 4000;

async function runSteps(
  home: Home,
  steps: number,
  window: number,
): Promise<{ done: boolean; requests: ProviderRequest[] }> {
  const provider = await startProvider(printingModel(steps, OUTPUT_BYTES, window));
  try {
    const env = { AGENT_COMMAND: '', MODEL_CONTEXT_TOKENS: String(window), ...provider.env };
    const { stdout } = await home.run(
      ['subagent', 'spawn', 'Print it all', '--allow', 'shell', '--sync', '--json'],
      env,
      [0, 1],
    );
    return { done: (JSON.parse(stdout) as RunRecord).status === 'done', requests: provider.requests };
  } finally {
    provider.close();
  }
}

/** Real runs, with a scripted model that refuses a request past its window. */
export async function measureLongTasks({ home, report }: Bench): Promise<void> {
  const { done } = await runSteps(home, (20 * SMALL_WINDOW * BYTES_PER_TOKEN) / OUTPUT_BYTES, SMALL_WINDOW);
  report.judge('A run with tool output of 20 windows', done ? 'finishes' : 'fails', { text: 'finishes', met: done });
  const share = repeatedShare((await runSteps(home, 50, 128_000)).requests) * 100;
  report.judge('Input that repeats the request before, in 50 steps', `${number(share)}%`, {
    text: '≥ 90%',
    met: share >= 90,
  });
}
