import { startProvider } from '../../test/helpers/provider.ts';
import { clock } from './home.ts';
import { largeProject } from './project.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';

/** From the start of `subagent spawn` until a model gets the run's first request, with and without `--isolate`. */
export async function timeIsolation({ home, report, scaled }: Bench): Promise<void> {
  const cwd = largeProject(home);
  let askedAt = 0;
  const provider = await startProvider(({ messages }, index) => {
    if (messages.at(-1)?.role === 'tool') return 'Done';
    askedAt = clock();
    return { calls: [['write_file', { path: `new-${index}.txt`, content: 'New\n' }]] };
  });
  const env = { ...provider.env, AGENT_COMMAND: '' };
  const spawn = async (...more: string[]): Promise<{ id: string; ms: number }> => {
    const args = ['subagent', 'spawn', 'Add a file', '--cwd', cwd, '--allow', 'write', '--sync', '--json', ...more];
    const { stdout, startedAt } = await home.run(args, env);
    return { id: JSON.parse(stdout).id, ms: askedAt - startedAt };
  };
  const rounds = await repeat(scaled(9), async () => {
    const [plain, { id, ms: isolated }] = [(await spawn()).ms, await spawn('--isolate')];
    const [diff, apply] = [await home.run(['subagent', 'diff', id]), await home.run(['subagent', 'apply', id])];
    return { plain, isolated, diff: diff.ms, apply: apply.ms };
  }).finally(provider.close);
  const usual = (what: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[what]));
  report.judge(
    'An isolated spawn among 10,000 files, to its first step',
    `${milliseconds(usual('isolated'))}; ${milliseconds(usual('plain'))} in place`,
    { text: 'Adds under 1 s', met: usual('isolated') - usual('plain') < 1000 },
  );
  for (const what of ['diff', 'apply'] as const) {
    report.add('Other figures', `\`subagent ${what}\` among 10,000 files`, milliseconds(usual(what)));
  }
}
