import { type Dirent, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { orUndefined } from '../refusal.ts';
import { ifPresent } from './files.ts';

// Helpers for resolving symlinks in folders that may be unreadable, or change while they are read.

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

export function entriesOf(folder: string): Dirent[] {
  return orUndefined(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Like realpath, but the path need not exist yet. Throws on a dangling symlink. */
export function realPath(path: string): string {
  if (ifPresent(() => lstatSync(path))) return realpathSync.native(path);
  return join(realPath(dirname(path)), basename(path));
}

export function realPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => orUndefined(() => realPath(path)) ?? []))];
}
