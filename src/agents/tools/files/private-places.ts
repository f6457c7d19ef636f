import { lstatSync, type Stats, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { entriesOf, isWithin, realPaths } from '../../../base/files/real-paths.ts';
import { orUndefined } from '../../../base/refusal.ts';
import type { Paths } from '../../../base/settings/paths.ts';
import { isPrivateName, PRIVATE_NAMES } from './private-files.ts';

/** How many folders are searched, breadth first, for private files that are linked to under an ordinary name. */
const MOST_FOLDERS = 20_000;

/** Where programs keep their tokens, profiles and histories, directly in a home folder. */
export const CLOSED_IN_HOME: readonly string[] = ['.*', 'Library', 'snap'];
const CLOSED_NAME = /^(\.|Library$|snap$)/i;

export function arkaFolders({ config, cache, otherCache = cache, sessions, subagents }: Paths): string[] {
  return realPaths([config, cache, otherCache, sessions, subagents]);
}

/** The person's home folder, and those of the machine's other accounts. */
export function homeFolders({ home }: Paths): string[] {
  const others = ['/home', '/Users'].flatMap((parent) => entriesOf(parent).map(({ name }) => join(parent, name)));
  return realPaths([home, orUndefined(() => userInfo().homedir) ?? home, '/root', ...others]);
}

function pathsIn(folder: string, wanted: (name: string) => boolean): string[] {
  return entriesOf(folder).flatMap(({ name }) => (wanted(name) ? [join(folder, name)] : []));
}

function foldersAbove(path: string): string[] {
  return path === dirname(path) ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

const identity = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** The paths that are private by their location or through a link, as seen from one working folder. */
export class PrivatePlaces {
  /** The home folders at or below the root. Those above it do not count: work that starts in `~/.vim` must see it. */
  readonly homes: string[];
  /** Real paths that are closed whatever their names. */
  readonly closed: string[];
  readonly #files: Set<string>;

  /** `isCopy` keeps the root accessible although a run's copy is inside Arka's own, private, folders. */
  constructor(root: string, paths: Paths, isCopy: boolean) {
    const { home, config } = paths;
    this.homes = homeFolders(paths).filter((folder) => isWithin(root, folder));
    const outside = [home, config, join(home, '.config/fish'), ...foldersAbove(root)];
    const named = [
      ...outside.flatMap((folder) => pathsIn(folder, isPrivateName)),
      ...this.homes.flatMap((folder) => pathsIn(folder, (name) => CLOSED_NAME.test(name))),
      ...this.#privateBelow(root),
    ];
    // Names with a slash are listed by full path too, as the root may be part of one, such as ~/.config.
    const stores = PRIVATE_NAMES.filter((name) => name.includes('/')).map((name) => join(home, name));
    const fixed = [...realPaths(stores), ...arkaFolders(paths), '/proc', '/sys', '/dev'];
    const linked = realPaths(named.filter((path) => orUndefined(() => lstatSync(path).isSymbolicLink())));
    this.closed = [
      ...fixed.filter((path) => !(isCopy && isWithin(path, root))),
      ...linked.filter((path) => !isWithin(path, root)),
    ];
    this.#files = new Set(named.flatMap((path) => orUndefined(() => identity(statSync(path))) ?? []));
  }

  has(path: string): boolean {
    return this.#closedInHome(path) || this.closed.some((closed) => path === closed || path.startsWith(`${closed}/`));
  }

  /** Whether this is a private file under another name, as through a hard link. */
  hasFile(stats: Stats): boolean {
    return this.#files.has(identity(stats));
  }

  #closedInHome(path: string): boolean {
    return this.homes.some((home) => path !== home && isWithin(home, path) && CLOSED_NAME.test(firstName(home, path)));
  }

  #privateBelow(root: string): string[] {
    const found: string[] = [];
    const folders = [root];
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        const path = join(folder, entry.name);
        if (isPrivateName(entry.name)) found.push(path);
        else if (entry.isDirectory() && folders.length < MOST_FOLDERS && !/\/node_modules$|^\/(proc|sys)$/.test(path)) {
          if (!this.#closedInHome(path)) folders.push(path);
        }
      }
    }
    return found;
  }
}

function firstName(folder: string, path: string): string {
  return relative(folder, path).split('/')[0] ?? '';
}
