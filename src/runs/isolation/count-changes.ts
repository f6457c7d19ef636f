import type { Context } from '../../base/context.ts';
import { storedRun } from '../record/run-store.ts';
import type { Changes, Run } from '../run.ts';
import { Copy } from './copy/copy.ts';
import { ignoredFiles, snapshotCopy } from './copy/snapshot.ts';
import { keepObjects } from './copy/trees.ts';
import { editedFiles } from './edits.ts';
import { countsOf, summariseTrees } from './file-changes.ts';
import { flushAllIn, removeFolder } from './store.ts';

async function countInCopy(copy: Copy): Promise<Changes | undefined> {
  const state = copy.state();
  if (state) {
    const { tree, leftOut } = await snapshotCopy(copy, state);
    if (tree !== state.base) {
      const [files] = await Promise.all([summariseTrees(copy, state.base, tree), keepObjects(copy, state.base, tree)]);
      await flushAllIn(copy.folder, copy.context.settings);
      return { ...countsOf(files), review: 'pending' };
    }
    if (leftOut.length > 0 || (await ignoredFiles(copy, state)).length > 0) return undefined;
  }
  // An untouched copy is deleted, or a routine that only reads would fill the disk with them.
  removeFolder(copy.folder);
  return undefined;
}

/** The `changes` field for the record of a run that has just stopped. */
export async function countChanges(context: Context, run: Run): Promise<Changes | undefined> {
  const recorded = storedRun(context, run.id)?.changes;
  try {
    if (!run.isolation) {
      const files = editedFiles(context, run);
      return files.length > 0 ? { ...countsOf(files), review: 'pending' } : recorded;
    }
    // The attempt ended before it had made a new copy, so the earlier review still stands.
    if (recorded && recorded.review !== 'pending') return recorded;
    return await countInCopy(new Copy(context, run.id, run.isolation.top));
  } catch {
    // Keep the changes for review even though they could not be counted. `diff` will report the error.
    return { files: 0, added: 0, removed: 0, review: 'pending' };
  }
}
