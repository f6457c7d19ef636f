import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { entriesOf, isWithin, realPath } from '../../base/files/real-paths.ts';
import type { View } from './view.ts';

/**
 * Makes a folder of symlinks into the copy, for the sandbox to mount at the path of the person's folder. Anything that
 * has that absolute path, as Python's editable installs do, then finds the run's code.
 */
export function makeStandIn({ writable, readable }: View, original: string, scratch: string): string {
  const standIn = mkdtempSync(join(scratch, 'folder-'));
  const mounted = [writable, ...readable]
    .filter((path) => isWithin(original, path))
    .map((path) => relative(original, path));
  const folders = new Set(['']);
  for (const path of mounted) {
    mkdirSync(join(standIn, path), { recursive: true });
    const parts = path.split('/');
    for (let depth = 1; depth <= parts.length; depth++) folders.add(parts.slice(0, depth).join('/'));
  }
  for (const folder of folders) {
    const source = join(writable, folder);
    if (mounted.includes(folder) || realPath(source) !== source) continue;
    for (const { name } of entriesOf(source)) {
      const path = join(folder, name);
      // With a .git here, git would report the symlinks as changes.
      if (name !== '.git' && !folders.has(path)) symlinkSync(join(source, name), join(standIn, path));
    }
  }
  return standIn;
}
