import { type Dirent, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { ifPresent } from './files.ts';

// For telling where a path really leads, in folders that may be unreadable or change meanwhile.

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/** A look that fails finds nothing. */
export function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}

export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true }));
}

/** Follows every link, also for a file that is yet to be made. A link to nowhere throws. */
export function realPath(path: string): string {
  if (ifPresent(() => lstatSync(path))) return realpathSync.native(path);
  return join(realPath(dirname(path)), basename(path));
}

export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => orNothing(() => [realPath(path)])))];
}
