import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';
import { SampleText } from './sample-text.ts';
import { type Screen, withScreen } from './screen.ts';

const COMMITS = 60;
const CONFIG = 'disableStartupPopups: true\nupdate:\n  method: never\ngit:\n  autoFetch: false\n';

/** lazygit on the commits of a new repository, or undefined when it is not on PATH. */
export async function withLazygit<T>(home: Home, use: (screen: Screen) => Promise<T>): Promise<T | undefined> {
  const [cwd, config] = [join(home.root, 'repository'), join(home.root, 'lazygit.yml')];
  const env = { HOME: home.root, PATH: home.env.PATH, LANG: home.env.LANG, LG_CONFIG_FILE: config };
  if (spawnSync('lazygit', ['--version'], { env }).status !== 0) return undefined;

  const git = (...args: string[]): unknown =>
    execFileSync('git', ['-c', 'user.name=Benchmark', '-c', 'user.email=bench@example.com', ...args], { cwd, env });
  const sample = new SampleText(1);
  writeFileSync(config, CONFIG);
  mkdirSync(cwd);
  git('init', '--quiet', '--initial-branch=main');
  for (let commit = 0; commit < COMMITS; commit++) {
    writeFileSync(join(cwd, `notes-${commit % 8}.md`), `${sample.answer()}\n${sample.answer()}\n`);
    git('add', '.');
    git('commit', '--quiet', '--message', sample.words(3, 8));
  }
  return withScreen({ command: 'lazygit', env, cwd }, async (screen) => {
    await screen.shownAt(`1 of ${COMMITS}`);
    await screen.timeKey('4');
    await screen.untilIdle();
    return use(screen);
  });
}
