import { existsSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { entriesOf, isWithin, realPath, realPaths } from '../../../base/files/real-paths.ts';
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

/** Gives the folders outside the repository that its entries link to, as after `npm link`. */
function linkEntries(copy: Copy, folder: string): string[] {
  mkdirSync(join(copy.root, folder), { recursive: true });
  // The folder may itself be a link, which a sandbox would not see.
  const real = realPath(join(copy.top, folder));
  return entriesOf(real).flatMap((entry) => {
    const path = join(folder, entry.name);
    const [source, link] = [join(real, entry.name), join(copy.root, path)];
    if (CACHE.test(entry.name) || isPrivateName(entry.name)) return [];
    if (entry.isDirectory() && GROUP.test(entry.name)) return linkEntries(copy, path);
    const target = entry.isSymbolicLink() && resolve(copy.top, folder, readlinkSync(source));
    if (target && isWithin(copy.top, target)) {
      // A workspace's own package must be the run's version of it.
      symlinkSync(relative(join(copy.top, folder), target) || '.', link);
      return [];
    }
    const [end = source] = target ? realPaths([source]) : [];
    symlinkSync(end, link);
    return target && !isPrivateName(end) && !isWithin(end, copy.top) && existsSync(`${end}/package.json`) ? [end] : [];
  });
}

/**
 * Links each package, not the folder, so that a tool can add a cache to it or empty it without harm. Gives the folders
 * that the run must be able to read.
 */
export function linkDependencies(copy: Copy, borrowed: string[]): string[] {
  return borrowed.flatMap((folder) => {
    const look = looker(copy.root);
    const parts = folder.split('/');
    const above = parts.slice(1).map((_, depth) => look(parts.slice(0, depth + 1).join('/')));
    // After a redo, the run's own files may stand there.
    const isFree = !look(folder) && above.every((stats) => !stats || stats.isDirectory());
    return isFree ? [join(copy.top, folder), ...linkEntries(copy, folder)] : [];
  });
}
