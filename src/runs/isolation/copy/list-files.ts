import { existsSync, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { isWithin, realPaths } from '../../../base/files/real-paths.ts';
import type { Git } from '../git.ts';

/** Returns an `lstat` for paths below `root`. As for git, a path that passes through a symlink does not exist. */
export function lstatBelow(root: string): (path: string) => Stats | undefined {
  const folders = new Map([['.', true]]);
  const isFolder = (path: string): boolean => {
    if (!folders.has(path)) folders.set(path, look(path)?.isDirectory() ?? false);
    return folders.get(path) === true;
  };
  const look = (path: string): Stats | undefined =>
    isFolder(dirname(path)) ? lstatSync(`${root}/${path}`, { throwIfNoEntry: false }) : undefined;
  return look;
}

export interface Listing {
  /** Tracked and untracked files and symlinks, by path from the repository's root. */
  files: Map<string, Stats>;
  /** Paths in the index that are no longer a file or a symlink. */
  gone: string[];
  /** Submodules and other repositories within, whose files are listed like any other. */
  nested: string[];
}

/**
 * Lists everything that git does not ignore. `gitIn` gives the git for a nested repository, or undefined to skip it.
 */
export async function listFiles(git: Git, gitIn: (folder: string) => Git | undefined): Promise<Listing> {
  const listing: Listing = { files: new Map(), gone: [], nested: [] };
  const look = lstatBelow(git.cwd);
  const folders = [''];
  for (const prefix of folders) {
    const lister = prefix ? gitIn(join(git.cwd, prefix)) : git;
    if (!lister) continue;
    if (prefix) listing.nested.push(prefix);
    for (const name of new Set(await lister.fields(['ls-files', '-z', '-co', '--exclude-standard']))) {
      // A submodule whose .git is no repository is listed by the one above it, as itself.
      if (name === './') continue;
      const path = prefix + name.replace(/\/$/, '');
      const stats = look(path);
      if (stats?.isFile() || stats?.isSymbolicLink()) listing.files.set(path, stats);
      else listing.gone.push(path);
      if (stats?.isDirectory() && existsSync(join(git.cwd, path, '.git'))) folders.push(`${path}/`);
    }
  }
  return listing;
}

/** The target of a link that leads out of `root`, or to something private in it. */
export function outwardTarget(root: string, path: string): string | undefined {
  const link = join(root, path);
  const target = readlinkSync(link);
  const ends = [resolve(dirname(link), target), ...realPaths([link])];
  // In `name/..`, the name may be a symlink, so the target cannot be judged from its text.
  const isUnclear = isAbsolute(target) || /(^|\/)(?!\.\.\/)[^/]+\/\.\.(\/|$)/.test(target.replace(/^\.\//, ''));
  const leadsOut = ends.some((end) => !isWithin(root, end) || isPrivateName(relative(root, end)));
  return isUnclear || leadsOut ? target : undefined;
}

/** The ignored paths that exist. A wholly ignored folder is listed as itself, with a final slash. */
export function ignoredPaths(git: Git): Promise<string[]> {
  return git.fields(['ls-files', '-z', '-oi', '--exclude-standard', '--directory']);
}
