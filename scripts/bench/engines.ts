import { shellWord } from '../../src/base/text.ts';
import { sleep } from '../../src/base/wait.ts';
import type { RunRecord } from '../../src/runs/record/run-record.ts';
import { startProvider } from '../../test/helpers/provider.ts';
import type { Env, Home } from './home.ts';

const STREAM = `let n = 0;
setInterval(() => console.log(++n % 10 ? 'Step ' + n + ' of the **long** job looks fine.' : 'At ' + Date.now() + '.'), 20)`;

/** Prints 50 lines a second until it is stopped. Every tenth gives the time. */
export const STREAMING: Env = { AGENT_COMMAND: `exec ${shellWord(process.execPath)} -e ${shellWord(STREAM)}` };

export const FAILING: Env = { AGENT_COMMAND: 'exit 1', WEBHOOK_COMMAND: 'exit 1' };

/** Gives `use` a way to start a model's run, on loopback, that waits for one approval after another. */
export async function withAskingRuns(home: Home, use: (start: () => Promise<string>) => Promise<void>): Promise<void> {
  const provider = await startProvider((_, index) => ({ calls: [['shell', { command: `touch file-${index}` }]] }));
  // The dashboard checks a budget against the run's model, and so needs its key too.
  Object.assign(home.env, provider.env);
  try {
    await use(async () => {
      const id = await home.spawnRun('Ask first', { AGENT_COMMAND: '' });
      await untilAsking(home, id);
      return id;
    });
  } finally {
    await home.settle();
    provider.close();
    for (const name of Object.keys(provider.env)) delete home.env[name];
  }
}

export async function untilAsking(home: Home, id: string): Promise<void> {
  for (;;) {
    const run = await home.json<RunRecord>(['subagent', 'status', id]);
    if (run.approval && run.approval.approved === undefined) return;
    if (run.finished) throw new Error(`The run ended without asking: ${run.error}`);
    await sleep(50);
  }
}

/** Leaves a failed request in the log of a webhook that is then running, and gives its id. */
export async function failedDelivery(home: Home): Promise<string> {
  await home.run(['webhook', 'stop'], {}, [0, 1]);
  await home.run(['webhook', 'serve', '--background'], FAILING);
  const { stdout } = await home.run(['webhook', 'test', '--json'], {}, [1]);
  await home.run(['webhook', 'stop']);
  await home.run(['webhook', 'serve', '--background']);
  return JSON.parse(stdout).id;
}
