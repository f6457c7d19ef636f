import { isUtf8 } from 'node:buffer';
import { lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { ifPresent } from '../../base/files/files.ts';
import { mebibytes } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Paths } from '../../base/settings/paths.ts';
import { holdsPrivateKey, isPrivateName, PRIVATE_NAMES } from './private-files.ts';

const FILE_BYTES: number = 16 * 1024 * 1024;

export function isWithin(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/** Follows every link, also for a file that is yet to be made. A link to nowhere throws. */
function realPath(path: string): string {
  if (ifPresent(() => lstatSync(path))) return realpathSync.native(path);
  return join(realPath(dirname(path)), basename(path));
}

function orNothing<T>(look: () => T[]): T[] {
  try {
    return look();
  } catch {
    return [];
  }
}

const identity = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

/** The folder where the work was started, and the one place that decides which paths a tool may touch. */
export class Workspace {
  readonly root: string;
  /** Real paths that are closed whatever their names: Arka's folders, and where private files link to. */
  readonly closed: string[];
  readonly #privateFiles: Set<string>;

  constructor(cwd: string, paths: Paths) {
    this.root = realpathSync.native(cwd);
    const { home, config, cache, otherCache = cache, sessions, subagents } = paths;
    const privateFiles = [this.root, home, config, join(home, '.config/fish')].flatMap((folder) =>
      orNothing(() => readdirSync(folder).filter(isPrivateName)).map((name) => join(folder, name)),
    );
    // Git sees only the part of a path that is below the root, which may be ~/.config.
    const stores = PRIVATE_NAMES.filter((name) => name.includes('/')).map((name) => join(home, name));
    const closed = [
      ...stores,
      config,
      cache,
      otherCache,
      sessions,
      subagents,
      '/proc',
      '/sys',
      '/dev',
      ...privateFiles,
    ];
    this.closed = [...new Set(closed.flatMap((path) => orNothing(() => [realPath(path)])))];
    this.#privateFiles = new Set(privateFiles.flatMap((path) => orNothing(() => [identity(statSync(path))])));
  }

  isPrivate(path: string): boolean {
    // Only the part below the root is matched loosely: a project may well live in a folder named `my.env.tools`.
    const inPrivateFolder = /\/\.[^/]+/.test(this.root) && isPrivateName(path.slice(path.indexOf('/.')));
    if (inPrivateFolder || isPrivateName(relative(this.root, path))) return true;
    return this.closed.some((closed) => path === closed || path.startsWith(`${closed}/`));
  }

  /** The real path for a model's path. Refuses one that is outside the folder or private, as named or as linked. */
  resolve(path: string): string {
    const named = resolve(this.root, path);
    const [real] = orNothing(() => [realPath(named)]);
    if (!isWithin(this.root, real ?? named) || path.startsWith('~/')) {
      throw new Refusal('blocked', 'outside the folder', `Tools reach only what is inside ${this.root}.`);
    }
    if (real === undefined) throw new Refusal('not_found', 'not found', `${path} leads nowhere.`);
    if (this.isPrivate(real) || (isWithin(this.root, named) && this.isPrivate(named))) throw privateFile(path);
    return real;
  }

  name(real: string): string {
    return relative(this.root, real) || '.';
  }

  /**
   * The text of a resolved path, with any byte-order mark, or undefined when there is no such file. Bytes that are not
   * UTF-8 read as U+FFFD, so text that is to be written back must be `exact`.
   */
  read(real: string, { exact = false } = {}): string | undefined {
    const stats = ifPresent(() => statSync(real));
    if (!stats) return undefined;
    // Opening a pipe or a device could block for ever.
    if (!stats.isFile()) throw new Refusal('invalid', stats.isDirectory() ? 'is a folder' : 'not a regular file');
    if (stats.size > FILE_BYTES) throw new Refusal('too_large', `larger than ${mebibytes(FILE_BYTES)}`);
    if (this.#privateFiles.has(identity(stats))) throw privateFile(this.name(real));
    const bytes = readFileSync(real);
    if (bytes.includes(0) || (exact && !isUtf8(bytes))) throw new Refusal('invalid', 'not UTF-8 text');
    const text = bytes.toString();
    if (holdsPrivateKey(text)) throw privateFile(this.name(real));
    return text;
  }
}

function privateFile(path: string): Refusal {
  return new Refusal('blocked', 'private', `${path} may hold secrets or Arka's own data, so no tool opens it.`);
}
