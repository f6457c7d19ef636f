import { probeSandbox } from '../../src/agents/sandbox/open-sandbox.ts';
import type { ToolAccess } from '../../src/agents/tools/tool.ts';
import { openToolbox } from '../../src/agents/tools/toolbox.ts';
import { loadSettings } from '../../src/base/settings/settings.ts';
import { largeProject } from './project.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';

const TARGET = 'Adds under 100 ms';

/** What the shell tool takes for a command that does nothing, in the sandbox and outside, among 10,000 files. */
export async function timeSandbox({ home, report, scaled }: Bench): Promise<void> {
  const { obstacle } = await probeSandbox(home.env);
  if (obstacle) return report.judge('A sandboxed command', obstacle.cause, { text: TARGET, met: undefined });
  const cwd = largeProject(home);
  const work = { cwd, job: 'bench-sandbox', signal: new AbortController().signal, emit: (): void => {} };

  /** The first time includes opening the toolbox, which starts the sandbox. */
  async function timesWith(access: ToolAccess): Promise<number[]> {
    let start = performance.now();
    const toolbox = await openToolbox(loadSettings(home.env), access, work);
    return repeat(11, async () => {
      const { ok, output } = await toolbox.call('shell', { command: 'true' });
      if (!ok) throw new Error(output);
      const ms = performance.now() - start;
      start += ms;
      return ms;
    }).finally(toolbox.close);
  }

  const rounds = await repeat(scaled(15), async () => ({
    plain: await timesWith({ allow: ['shell'] }),
    confined: await timesWith({ allow: [], isolation: { root: cwd, readOnly: [] } }),
  }));
  for (const [what, pick] of [
    ['A sandboxed command', (times: number[]): number[] => times.slice(1)],
    ["A run's first command, with the sandbox's start", (times: number[]): number[] => times.slice(0, 1)],
  ] as const) {
    const plain = median(rounds.flatMap((round) => pick(round.plain)));
    const confined = median(rounds.flatMap((round) => pick(round.confined)));
    const figure = `${milliseconds(confined)}; ${milliseconds(plain)} outside`;
    report.judge(what, figure, { text: TARGET, met: confined - plain < 100 });
  }
}
