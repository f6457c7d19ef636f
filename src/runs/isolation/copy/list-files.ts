import { existsSync, lstatSync, readlinkSync, type Stats } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { isWithin, realPaths } from '../../../base/files/real-paths.ts';
import type { Git } from '../git.ts';

/** Looks at paths below `root` as git does: what lies beyond a link is not there. */
export function looker(root: string): (path: string) => Stats | undefined {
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
  /** Tracked and untracked files and links, by their paths from the top. */
  files: Map<string, Stats>;
  /** What git knows of, and is no longer a file or a link. */
  gone: string[];
  /** Submodules and other repositories within, whose files are listed like any other. */
  nested: string[];
}

/** All that is not ignored in git's folder. `gitIn` gives the git that lists a repository within it, if it is to be. */
export async function listFiles(git: Git, gitIn: (folder: string) => Git | undefined): Promise<Listing> {
  const listing: Listing = { files: new Map(), gone: [], nested: [] };
  const look = looker(git.cwd);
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
  // Each `..` after a name may undo a link, and so lead anywhere once that link's folder is another.
  const isUnclear = isAbsolute(target) || /(^|\/)(?!\.\.\/)[^/]+\/\.\.(\/|$)/.test(target.replace(/^\.\//, ''));
  return isUnclear || ends.some((end) => !isWithin(root, end) || isPrivateName(relative(root, end)))
    ? target
    : undefined;
}
