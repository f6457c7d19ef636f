import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { PrivatePlaces } from '../../../agents/tools/files/private-places.ts';
import type { Context } from '../../../base/context.ts';
import { ifPresent } from '../../../base/files/files.ts';
import { saveJson } from '../../../base/files/json-file.ts';
import { changesFolder } from '../../record/run-store.ts';
import { Git, NO_SETTINGS } from '../git.ts';
import { loadJson, removeFolder } from '../store.ts';

// A run's copy lies beside a *ledger*: a git directory of our own, which reads the repository's objects as alternates
// and adds nothing to it. The run cannot reach the ledger, and we never use the `.git` in its copy, so no config or
// hook that the run writes affects our git commands.

const stateSchema = v.object({
  /** The tree of the person's files that the run's changes are measured from. */
  base: v.string(),
  /** The commit that the person was on, if there was one. */
  head: v.optional(v.string()),
  /** The run's work as a git tree, set while its files are absent or incomplete. */
  frozen: v.optional(v.string()),
  /** Dependency folders such as node_modules, relative to the repository's root. */
  borrowed: v.array(v.string()),
  /** The absolute paths that the links in those folders point to. */
  dependencies: v.array(v.string()),
  /** The person's own links that lead out of the folder, with their targets. */
  outward: v.array(v.tuple([v.string(), v.string()])),
  /** The earlier runs whose unapplied changes are in `base`, and the person's tree without them. */
  buildsOn: v.optional(v.object({ runs: v.array(v.string()), persons: v.string() })),
  /** The files that a redo left to the run to merge. */
  conflicts: v.optional(v.array(v.string())),
});

export type CopyState = v.InferOutput<typeof stateSchema>;

export class Copy {
  readonly folder: string;
  /** The root of the run's files. It is named like the project's folder, as some tools depend on that name. */
  readonly root: string;
  readonly gitDir: string;
  /** The index of the run's files as they were handed to it. */
  readonly index: string;
  readonly ledger: Git;
  /** Git in the person's repository. */
  readonly original: Git;
  #places: PrivatePlaces | undefined;

  constructor(
    readonly context: Context,
    readonly id: string,
    /** The top of the person's repository. */
    readonly top: string,
  ) {
    const { settings } = context;
    const store = ifPresent(() => realpathSync(settings.paths.subagents)) ?? settings.paths.subagents;
    this.folder = changesFolder(store, id);
    this.root = join(this.folder, 'files', basename(top) || 'root');
    this.gitDir = join(this.folder, 'ledger');
    this.index = join(this.gitDir, 'index');
    this.ledger = new Git(settings, this.folder, { ...NO_SETTINGS, GIT_DIR: this.gitDir });
    this.original = new Git(settings, top);
  }

  /** What is private in the person's folder because of where it lies. */
  get places(): PrivatePlaces {
    this.#places ??= new PrivatePlaces(this.top, this.context.settings.paths, false);
    return this.#places;
  }

  /** Undefined until the copy has been made. */
  state(): CopyState | undefined {
    return loadJson(join(this.folder, 'copy.json'), stateSchema);
  }

  /** False if someone has removed the run's files. */
  hasWork({ frozen }: CopyState): boolean {
    return frozen !== undefined || existsSync(this.root);
  }

  save(state: CopyState): void {
    saveJson(join(this.folder, 'copy.json'), state);
  }

  /** Deletes the run's files to free the disk. The ledger keeps them as `tree`. */
  freeze(state: CopyState, tree: string): void {
    this.save({ ...state, frozen: tree });
    removeFolder(dirname(this.root));
  }
}

/** Writes a git directory by hand: `git init` would cost a process, and copy in the person's templates. */
export function writeGitDir(gitDir: string, files: Record<string, string>): void {
  for (const folder of ['objects/info', 'objects/pack', 'refs/heads', 'info'])
    mkdirSync(join(gitDir, folder), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(gitDir, name), text);
}
