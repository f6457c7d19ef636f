import { isUtf8 } from 'node:buffer';
import { constants, readFileSync, realpathSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { ifPresent } from '../../../base/files/files.ts';
import { isWithin, realPaths } from '../../../base/files/real-paths.ts';
import { mebibytes } from '../../../base/limits.ts';
import { Refusal } from '../../../base/refusal.ts';
import type { Paths } from '../../../base/settings/paths.ts';
import type { Isolation } from '../../sandbox/sandbox.ts';
import { withExactFile } from './exact-path.ts';
import { holdsPrivateKey, isPrivateName } from './private-files.ts';
import { PrivatePlaces } from './private-places.ts';
import { SeenFiles } from './seen-files.ts';

const FILE_BYTES: number = 16 * 1024 * 1024;

/** The folder where the work was started, and the one place that decides which paths a tool may touch. */
export class Workspace {
  readonly root: string;
  readonly seen: SeenFiles = new SeenFiles();
  readonly #readOnly: string[];
  #places: PrivatePlaces | undefined;

  constructor(
    cwd: string,
    private readonly paths: Paths,
    private readonly isolation?: Isolation,
  ) {
    this.root = realpathSync.native(cwd);
    this.#readOnly = realPaths(isolation?.readOnly ?? []);
  }

  /** Computed on first use, as it walks the whole folder. */
  get places(): PrivatePlaces {
    this.#places ??= new PrivatePlaces(this.root, this.paths, this.isolation !== undefined);
    return this.#places;
  }

  isPrivate(path: string): boolean {
    // Above the root, names count only from the first dot folder on: a project may live in one named `my.env.tools`.
    const inPrivateFolder =
      !this.isolation && this.root.includes('/.') && isPrivateName(path.slice(path.indexOf('/.')));
    return inPrivateFolder || isPrivateName(relative(this.root, path)) || this.places.has(path);
  }

  /** Resolves a path from the model. Refuses it if it, or its target, is private or outside the folder. */
  resolve(path: string, { toWrite = false } = {}): string {
    const named = resolve(this.root, path);
    const [real] = realPaths([named]);
    const borrowed = isWithin(this.root, named) && this.#readOnly.some((folder) => isWithin(folder, real ?? named));
    if (borrowed && toWrite)
      throw new Refusal('blocked', 'read-only', `${path} is shared with the person's own folder.`);
    if ((!borrowed && !isWithin(this.root, real ?? named)) || path.startsWith('~/')) {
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
    if (!stats.isFile()) throw new Refusal('invalid', stats.isDirectory() ? 'is a folder' : 'not a regular file');
    if (stats.size > FILE_BYTES) throw new Refusal('too_large', `larger than ${mebibytes(FILE_BYTES)}`);
    if (this.places.hasFile(stats)) throw privateFile(this.name(real));
    const bytes = withExactFile(real, constants.O_RDONLY, (descriptor) => readFileSync(descriptor));
    if (bytes.includes(0) || (exact && !isUtf8(bytes))) throw new Refusal('invalid', 'not UTF-8 text');
    const text = bytes.toString();
    if (holdsPrivateKey(text)) throw privateFile(this.name(real));
    return text;
  }
}

function privateFile(path: string): Refusal {
  return new Refusal('blocked', 'private', `${path} may hold secrets or Arka's own data, so no tool opens it.`);
}
