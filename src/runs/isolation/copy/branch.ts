import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../../base/refusal.ts';
import { firstChars, oneLine, randomId } from '../../../base/text.ts';
import { type Git, nulEnded } from '../git.ts';
import type { Copy, CopyState } from './copy.ts';
import { changedPaths, contentsOf, FALLBACK_IDENTITY, LINK_MODE, type TreeChange } from './trees.ts';

const SUBJECT_CHARS = 72;

async function requireNewBranch(git: Git, branch: string): Promise<void> {
  if (/^-|^HEAD$/.test(branch) || (await git.answer(['check-ref-format', `refs/heads/${branch}`])) === undefined) {
    throw new Refusal('usage', `"${branch}" cannot be a branch's name`, 'Name it like fix-login.');
  }
  const current = await git.answer(['symbolic-ref', '--quiet', 'HEAD']);
  if (current === `refs/heads/${branch}` || (await git.answer(['show-ref', '--verify', `refs/heads/${branch}`]))) {
    throw new Refusal('conflict', `there is already a branch ${branch}`, 'Name a new one.');
  }
}

async function requireNoSubmodule(git: Git, changes: TreeChange[]): Promise<void> {
  const entries = await git.fields(['ls-files', '-z', '--stage']);
  const submodules = entries.flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []);
  const changed = submodules.find((folder) => changes.some(({ path }) => path.startsWith(`${folder}/`)));
  if (!changed) return;
  const message = `the run changed files of the submodule ${changed}, which a branch cannot hold`;
  throw new Refusal('conflict', message, 'Apply it to the working files.');
}

/** Stages one side of the changes as `git add` would, with the person's .gitattributes and never the run's. */
async function treeWith(
  git: Git,
  changes: TreeChange[],
  side: 'before' | 'after',
  bytes: Map<string, Buffer>,
): Promise<string> {
  const removed: string[] = [];
  const added: string[] = [];
  for (const { path, [side]: entry } of changes) {
    if (!entry) {
      removed.push(path);
      continue;
    }
    const filters = entry.mode === LINK_MODE ? '--no-filters' : `--path=${path}`;
    const object = await git.text(['hash-object', '-w', '--stdin', filters], bytes.get(entry.object));
    added.push(`${entry.mode} ${object}\t${path}`);
  }
  await git.bytes(['update-index', '-z', '--force-remove', '--stdin'], nulEnded(removed));
  await git.bytes(['update-index', '-z', '--index-info'], nulEnded(added));
  return git.text(['write-tree']);
}

/**
 * Creates a branch from the commit that the copy was made on. Its last commit holds the work of the run and of the runs
 * that it builds on. The person's uncommitted changes to the same files go in a commit before that.
 */
export async function commitToBranch(
  copy: Copy,
  { base, head, buildsOn }: CopyState,
  tree: string,
  { branch, task }: { branch: string; task: string },
): Promise<void> {
  await requireNewBranch(copy.original, branch);
  const index = join(copy.gitDir, `index-${randomId()}`);
  const hasIdentity = await copy.original.answer(['var', 'GIT_COMMITTER_IDENT']);
  const git = copy.original.with({ GIT_INDEX_FILE: index, ...(!hasIdentity && FALLBACK_IDENTITY) });
  const commit = (of: string, parent: string | undefined, message: string): Promise<string> =>
    git.text(['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), of], `${message}\n`);
  try {
    const changes = await changedPaths(copy, buildsOn?.persons ?? base, tree);
    const contents = await contentsOf(copy, changes);
    await git.bytes(['read-tree', head ?? '--empty']);
    await requireNoSubmodule(git, changes);
    const committed = await git.text(['write-tree']);
    const found = await treeWith(git, changes, 'before', contents);
    const parent =
      found === committed ? head : await commit(found, head, 'Uncommitted work that the next commit builds on');
    const subject = firstChars(oneLine(task), SUBJECT_CHARS);
    const message = subject === task ? task : `${subject}\n\n${task.replaceAll('\0', '')}`;
    const tip = await commit(await treeWith(git, changes, 'after', contents), parent, message);
    await git.bytes(['update-ref', '-m', `sub-agent ${copy.id}`, `refs/heads/${branch}`, tip, '']);
  } finally {
    rmSync(index, { force: true });
  }
}
