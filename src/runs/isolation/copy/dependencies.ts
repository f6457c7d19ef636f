import { existsSync, mkdirSync, readlinkSync, symlinkSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { BUILD_CACHES } from '../../../agents/sandbox/sandbox.ts';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { entriesOf, isWithin, realPath, realPaths } from '../../../base/files/real-paths.ts';
import type { Copy } from './copy.ts';
import { ignoredPaths, lstatBelow } from './list-files.ts';

const DEPENDENCY_FOLDER = /^(node_modules|bower_components|\.?venv|vendor|Pods|deps|\.bundle|\.yarn|__pypackages__)$/;
/** npm's scopes and `.bin` hold further entries to link. */
const GROUP = /^(@|\.bin$)/;

/** The ignored folders that hold the project's dependencies, relative to the repository's root. */
export async function findDependencies({ original, top }: Copy, nested: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const prefix of ['', ...nested]) {
    const ignored = await ignoredPaths(original.with({}, join(top, prefix)));
    found.push(...ignored.map((name) => prefix + name.replace(/\/$/, '')));
  }
  const folders = found.filter(
    (path) => DEPENDENCY_FOLDER.test(basename(path)) && !isPrivateName(path) && existsSync(`${top}/${path}/.`),
  );
  return folders.filter((path) => !folders.some((other) => path.startsWith(`${other}/`)));
}

/**
 * Links each entry of a dependency folder into the copy. Returns the packages outside the repository, as after `npm
 * link`.
 */
function linkEntries(copy: Copy, folder: string): string[] {
  mkdirSync(join(copy.root, folder), { recursive: true });
  // The folder may itself be a link, which a sandbox would not see.
  const real = realPath(join(copy.top, folder));
  return entriesOf(real).flatMap((entry) => {
    const path = join(folder, entry.name);
    const source = join(real, entry.name);
    const link = join(copy.root, path);
    if (BUILD_CACHES.includes(entry.name) || isPrivateName(entry.name)) return [];
    if (entry.isDirectory() && GROUP.test(entry.name)) return linkEntries(copy, path);
    const target = entry.isSymbolicLink() && resolve(copy.top, folder, readlinkSync(source));
    if (target && isWithin(copy.top, target)) {
      // A package of the same monorepo must resolve to the run's version of it.
      symlinkSync(relative(join(copy.top, folder), target) || '.', link);
      return [];
    }
    const resolved = (target && realPaths([source])[0]) || source;
    symlinkSync(resolved, link);
    if (!target || isPrivateName(resolved) || isWithin(resolved, copy.top)) return [];
    return existsSync(`${resolved}/package.json`) ? [resolved] : [];
  });
}

/**
 * Links each package and not the whole folder, so that a tool that adds to the folder or empties it leaves the person's
 * alone. Returns the folders that the run must be able to read.
 */
export function linkDependencies(copy: Copy, borrowed: string[]): string[] {
  return borrowed.flatMap((folder) => {
    const look = lstatBelow(copy.root);
    const parts = folder.split('/');
    const above = parts.slice(1).map((_, depth) => look(parts.slice(0, depth + 1).join('/')));
    // After a redo, the run may have put its own files at this path.
    const isFree = !look(folder) && above.every((stats) => !stats || stats.isDirectory());
    return isFree ? [join(copy.top, folder), ...linkEntries(copy, folder)] : [];
  });
}
