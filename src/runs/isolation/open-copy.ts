import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Isolation } from '../../agents/sandbox/sandbox.ts';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { storedRun, updateRun } from '../record/run-store.ts';
import type { Run } from '../run.ts';
import { Copy, type CopyState } from './copy/copy.ts';
import { makeCopy } from './copy/make-copy.ts';
import { snapshotCopy } from './copy/snapshot.ts';
import { withReviewLock } from './review-lock.ts';

export interface OpenCopy {
  cwd: string;
  isolation: Isolation;
  /** The earlier runs whose unapplied changes it has. */
  inherited: string[];
  /** The files that a redo leaves to the run to merge. */
  conflicts: string[];
}

/** A later attempt continues in the same copy. Once that has been reviewed, it gets a new copy of the current files. */
async function reopen(context: Context, copy: Copy, { id, attempt, after = [] }: Run): Promise<CopyState> {
  const state = copy.state();
  const review = storedRun(context, id)?.changes?.review ?? 'pending';
  if (state && review === 'pending' && copy.hasWork(state)) {
    if (!state.frozen && !attempt.redo) return state;
    return makeCopy(copy, after, { ...state, tree: (await snapshotCopy(copy, state)).tree });
  }
  const fresh = await makeCopy(copy, after);
  await updateRun(context, id, (stored) => ({ ...stored, changes: undefined }));
  return fresh;
}

/** Readies the copy that an isolated attempt works in. */
export async function openCopy(context: Context, run: Run, top: string): Promise<OpenCopy> {
  const folder = run.cwd ?? top;
  if (!existsSync(folder)) throw new Refusal('conflict', `the folder ${folder}, where this work was started, is gone`);
  const copy = new Copy(context, run.id, top);
  // A first attempt that follows no other run has no earlier work that a review could be touching.
  const isFresh = run.attempt.number === 1 && !run.after;
  const state = await (isFresh ? makeCopy(copy, []) : withReviewLock(context, () => reopen(context, copy, run)));
  const below = relative(top, realpathSync(folder));
  const cwd = join(copy.root, below);
  // Git does not track empty folders, so the copy may lack it.
  mkdirSync(cwd, { recursive: true });
  if (below.split('/')[0] === '..' || realpathSync(cwd) !== cwd) {
    throw new Refusal('conflict', `${folder} now leads out of its repository, or of the run's copy`);
  }
  const conflicts = (run.attempt.redo && state.conflicts) || [];
  return {
    cwd,
    isolation: { root: copy.root, original: top, readOnly: state.dependencies },
    inherited: state.buildsOn?.runs ?? [],
    conflicts,
  };
}
