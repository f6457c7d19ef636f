import type { Context } from '../../base/context.ts';
import { readRunRecord } from '../record/run-store.ts';
import type { Changes, Run } from '../run.ts';
import { Copy } from './copy/copy.ts';
import { ignoredFiles, snapshotCopy } from './copy/snapshot.ts';
import { keepObjects } from './copy/trees.ts';
import { editedFiles } from './edits.ts';
import { countsOf, summariseTrees } from './file-changes.ts';
import { flushAllIn, removeFolder } from './store.ts';

async function countInCopy(copy: Copy): Promise<Changes | undefined> {
  const state = copy.state();
  const work = state && (await snapshotCopy(copy, state));
  if (state && work && work.tree !== state.base) {
    const [files] = await Promise.all([
      summariseTrees(copy, state.base, work.tree),
      keepObjects(copy, state.base, work.tree),
    ]);
    await flushAllIn(copy.folder, copy.context.settings);
    return { ...countsOf(files), review: 'pending' };
  }
  // A routine that only reads would otherwise fill the disk with copies.
  if (!state || !(work?.leftOut.length || (await ignoredFiles(copy, state)).length)) removeFolder(copy.folder);
  return undefined;
}

/** What the record of a run that has just stopped is to say of its changes. */
export async function countChanges(context: Context, run: Run): Promise<Changes | undefined> {
  const recorded = readRunRecord(context.settings.paths.subagents, run.id).value?.changes;
  try {
    if (!run.isolation) {
      const files = editedFiles(context, run);
      return files.length > 0 ? { ...countsOf(files), review: 'pending' } : recorded;
    }
    // The attempt ended before it had a new copy.
    if (recorded && recorded.review !== 'pending') return recorded;
    return await countInCopy(new Copy(context, run.id, run.isolation.top));
  } catch {
    // What could not be counted must still be kept and reviewed, and `diff` then says what is wrong.
    return { files: 0, added: 0, removed: 0, review: 'pending' };
  }
}
