import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startProvider } from '../../test/helpers/provider.ts';
import { clock, type Home } from './home.ts';
import { type Bench, median, milliseconds, repeat } from './report.ts';

const FOLDERS = 500;
const FILES_IN_EACH = 20;
const LINES_IN_EACH = 100;

/** 10,000 committed files of 3 KB, with uncommitted work in twenty of them. */
function makeRepository(home: Home): string {
  const root = join(home.root, 'isolated-project');
  const fileOf = (folder: number, file: number): string => join(root, `part-${folder}`, `${file}.ts`);
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(root, `part-${folder}`), { recursive: true });
    for (let file = 0; file < FILES_IN_EACH; file++) {
      const lines = Array.from(
        { length: LINES_IN_EACH },
        (_, line) => `export const v${line} = [${folder}, ${file}];\n`,
      );
      writeFileSync(fileOf(folder, file), lines.join(''));
    }
  }
  const git = 'git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0';
  const script = `git init -q && git add -A && ${git} commit -qm First && git gc -q`;
  execFileSync('sh', ['-c', script], { cwd: root, env: home.env, stdio: 'pipe' });
  for (let file = 0; file < FILES_IN_EACH; file++) appendFileSync(fileOf(0, file), '// Uncommitted\n');
  return root;
}

/** From the start of `subagent spawn` until a model gets the run's first request, with and without `--isolate`. */
export async function timeIsolation({ home, report, scaled }: Bench): Promise<void> {
  const cwd = makeRepository(home);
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
    report.add('Isolation', `\`subagent ${what}\` among 10,000 files`, milliseconds(usual(what)));
  }
}
