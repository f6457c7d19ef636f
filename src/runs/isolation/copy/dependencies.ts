import { existsSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { entriesOf, isWithin } from '../../../agents/tools/files/private-places.ts';
import type { Copy } from './copy.ts';
import { looker } from './list-files.ts';

const DEPENDENCY_FOLDER = /^(node_modules|bower_components|\.?venv|vendor|Pods|deps|\.bundle|\.yarn|__pypackages__)$/;
/** Their entries are packages too. */
const GROUP = /^(@|\.bin$)/;
/** Build tools make these anew, and must be able to write them. */
const CACHE = /^\.(cache|tmp|vite|vite-temp)$/;

/** The ignored folders that hold the project's dependencies, from the top. */
export async function findDependencies({ original, top }: Copy, nested: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const prefix of ['', ...nested]) {
    const git = original.with({}, join(top, prefix));
    const ignored = await git.fields(['ls-files', '-z', '-oi', '--exclude-standard', '--directory']);
    found.push(...ignored.map((name) => prefix + name.replace(/\/$/, '')));
  }
  const folders = found.filter(
    (path) => DEPENDENCY_FOLDER.test(basename(path)) && !isPrivateName(path) && existsSync(`${top}/${path}/.`),
  );
  return folders.filter((path) => !folders.some((other) => path.startsWith(`${other}/`)));
}

function linkEntries(copy: Copy, folder: string): void {
  mkdirSync(join(copy.root, folder), { recursive: true });
  for (const entry of entriesOf(join(copy.top, folder))) {
    const path = join(folder, entry.name);
    const [source, link] = [join(copy.top, path), join(copy.root, path)];
    if (CACHE.test(entry.name) || isPrivateName(entry.name)) continue;
    const target = entry.isSymbolicLink() ? resolve(dirname(source), readlinkSync(source)) : undefined;
    if (entry.isDirectory() && GROUP.test(entry.name)) linkEntries(copy, path);
    // A workspace's own package must be the run's version of it.
    else symlinkSync(target && isWithin(copy.top, target) ? relative(dirname(source), target) : source, link);
  }
}

/** Links each package, not the folder, so that a tool can add a cache to it or empty it without harm. */
export function linkDependencies(copy: Copy, borrowed: string[]): void {
  for (const folder of borrowed) {
    const look = looker(copy.root);
    const parts = folder.split('/');
    const above = parts.slice(1).map((_, depth) => look(parts.slice(0, depth + 1).join('/')));
    // After a redo, the run's own files may stand there.
    if (!look(folder) && above.every((stats) => !stats || stats.isDirectory())) linkEntries(copy, folder);
  }
}
