import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Home } from './home.ts';

const FOLDERS = 500;
const FILES_IN_EACH = 20;
const LINES_IN_EACH = 100;

/** 10,000 committed files of 3 KB, with uncommitted work in twenty of them. A home has only one. */
export function largeProject(home: Home): string {
  const root = join(home.root, 'large-project');
  if (existsSync(root)) return root;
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
