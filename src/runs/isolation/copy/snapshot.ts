import { accessSync, constants, cpSync, rmSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isPrivateName } from '../../../agents/tools/files/private-files.ts';
import { namesIn } from '../../../base/files/files.ts';
import { errorCode, Refusal } from '../../../base/refusal.ts';
import { plural, randomId } from '../../../base/text.ts';
import { type Git, nulEnded } from '../git.ts';
import type { Copy, CopyState } from './copy.ts';
import { ignoredPaths, type Listing, listFiles, lstatBelow, outwardTarget } from './list-files.ts';

const MOST_FILES = 500_000;
const MOST_GIB = 8;

/**
 * Git does not fsync loose objects, so a power cut can leave them empty. It never rewrites an object that exists, and
 * would fail on each of those for good.
 */
function removeEmptyObjects({ gitDir }: Copy): void {
  const objects = join(gitDir, 'objects');
  for (const folder of namesIn(objects).filter((name) => name.length === 2)) {
    // Another snapshot may be writing a temporary file here.
    for (const name of namesIn(join(objects, folder)).filter((each) => !each.startsWith('tmp_'))) {
      const path = join(objects, folder, name);
      if (statSync(path, { throwIfNoEntry: false })?.size === 0) rmSync(path, { force: true });
    }
  }
}

/** Each snapshot has its own temporary index, so that several can run at once and a kill leaves no index.lock. */
async function withIndex<T>(copy: Copy, root: string, use: (git: Git, index: string) => Promise<T>): Promise<T> {
  removeEmptyObjects(copy);
  const index = join(copy.gitDir, `index-${randomId()}`);
  try {
    return await use(copy.ledger.inWorkTree(root).with({ GIT_INDEX_FILE: index }), index);
  } finally {
    rmSync(index, { force: true });
  }
}

async function treeOf(git: Git, paths: string[]): Promise<string> {
  await git.bytes(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], nulEnded(paths));
  return git.text(['write-tree', '--missing-ok']);
}

function requireFitting(root: string, files: Map<string, Stats>): void {
  const bytes = [...files.values()].reduce((sum, { size }) => sum + size, 0);
  if (files.size <= MOST_FILES && bytes <= MOST_GIB * 2 ** 30) return;
  const message = `${root} has over ${plural(MOST_FILES, 'file')} or ${MOST_GIB} GiB that git does not ignore`;
  throw new Refusal('too_large', message, 'Name the large files or folders in its .gitignore.');
}

export function isPrivate(copy: Copy, path: string): boolean {
  return isPrivateName(path) || copy.places.has(`${copy.top}/${path}`);
}

/** Such as a file that a container wrote as root. Git would fail the whole snapshot for it. */
function isUnreadable(root: string, path: string, { mode }: Stats): boolean {
  try {
    if ((mode & 0o444) !== 0o444) accessSync(join(root, path), constants.R_OK);
    return false;
  } catch (error) {
    return errorCode(error) === 'EACCES';
  }
}

export interface Snapshot extends Pick<Listing, 'nested'>, Pick<CopyState, 'outward'> {
  tree: string;
}

/**
 * The person's current files, byte for byte, without the private or unreadable ones. Files at the paths in `also`, or
 * in place of their parent folders, are included even if ignored, so that a merge sees all that it would overwrite.
 */
export async function snapshotOriginal(copy: Copy, also: string[] = []): Promise<Snapshot> {
  const { files, nested } = await listFiles(copy.original, (folder) =>
    copy.places.has(folder) ? undefined : copy.original.with({}, folder),
  );
  requireFitting(copy.top, files);
  for (const [path, stats] of files) if (isUnreadable(copy.top, path, stats)) files.delete(path);
  const look = lstatBelow(copy.top);
  const wanted = new Set(also);
  for (const path of wanted) {
    const stats = look(path);
    if (stats?.isFile() || stats?.isSymbolicLink()) files.set(path, stats);
    if (dirname(path) !== '.') wanted.add(dirname(path));
  }
  const open = [...files].filter(([path, stats]) => !isPrivate(copy, path) && !copy.places.hasFile(stats));
  const outward = open.flatMap(([path, stats]): CopyState['outward'] => {
    const target = stats.isSymbolicLink() && outwardTarget(copy.top, path);
    return target ? [[path, target]] : [];
  });
  const paths = open.map(([path]) => path);
  return { tree: await withIndex(copy, copy.top, (git) => treeOf(git, paths)), nested, outward };
}

export interface RunsWork {
  tree: string;
  /** The files that an apply would skip, each as `PATH (REASON)`. */
  leftOut: string[];
}

/** The run's current files. Any commits that it made are ignored. */
export async function snapshotCopy(copy: Copy, state: CopyState): Promise<RunsWork> {
  if (state.frozen) return { tree: state.frozen, leftOut: [] };
  const outward = new Map(state.outward);
  const reasonToLeave = (path: string, stats: Stats): string | undefined => {
    if (isPrivate(copy, path)) return 'private';
    if (isUnreadable(copy.root, path, stats)) return 'unreadable';
    const target = stats.isSymbolicLink() && outwardTarget(copy.root, path);
    return target && target !== outward.get(path) ? 'a link out of the folder, or to a private file' : undefined;
  };
  return withIndex(copy, copy.root, async (git, index) => {
    // Git needs the index's mtime to tell which files may have changed.
    cpSync(copy.index, index, { preserveTimestamps: true });
    const { files, gone } = await listFiles(git, (folder) =>
      git.inWorkTree(folder).with({ GIT_INDEX_FILE: `${index}-none` }),
    );
    requireFitting(copy.root, files);
    const leftOut = gone.filter((path) => path.includes('\uFFFD')).map((path) => `${path} (its name is not UTF-8)`);
    const kept: string[] = [];
    for (const [path, stats] of files) {
      const reason = reasonToLeave(path, stats);
      if (reason) leftOut.push(`${path} (${reason})`);
      else kept.push(path);
    }
    if (gone.length > 0) await git.bytes(['update-index', '-z', '--force-remove', '--stdin'], nulEnded(gone));
    return { tree: await treeOf(git, kept), leftOut };
  });
}

/** What the run made that git ignores, such as a build. It is left out too. */
export async function ignoredFiles(copy: Copy, { borrowed, frozen }: CopyState): Promise<string[]> {
  if (frozen) return [];
  const ignored = await ignoredPaths(copy.ledger.inWorkTree(copy.root));
  return ignored
    .filter((path) => !borrowed.some((folder) => `${folder}/`.startsWith(path)))
    .map((path) => `${path} (ignored by git)`);
}
