import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

// A small project, and work on it that changes, adds, removes and renames files.

export const BEFORE = { 'a.txt': 'one\n', 'gone/b.txt': 'two\n', 'kept/c.txt': 'three\n' };
export const WORK = 'echo more >> a.txt; mkdir -p new/deep; mv gone/b.txt new/deep; echo four > kept/d.txt; echo done';
export const AFTER = {
  'a.txt': 'one\nmore\n',
  'kept/c.txt': 'three\n',
  'kept/d.txt': 'four\n',
  'new/deep/b.txt': 'two\n',
};

export function filesIn(folder: string) {
  const names = (readdirSync(folder, { recursive: true }) as string[]).filter(
    (name) => !name.startsWith('.git') && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}
