import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Isolation } from '../../agents/sandbox/sandbox.ts';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Run } from '../run.ts';
import { readRunRecord, updateRun } from '../run-store.ts';
import { Copy, type CopyState } from './copy/copy.ts';
import { makeCopy } from './copy/make-copy.ts';
import { snapshotCopy } from './copy/snapshot.ts';
import { withReviewLock } from './review-lock.ts';

export interface OpenCopy {
  cwd: string;
  isolation: Isolation;
  /** For the timeline. */
  notes: string[];
  /** The files that a redo leaves to the run to merge. */
  conflicts: string[];
}

/** A later attempt finds its work as it left it. Once that is reviewed, the copy starts again from today's files. */
async function reopen(context: Context, copy: Copy, { id, attempt }: Run): Promise<CopyState> {
  const folder = context.settings.paths.subagents;
  const state = copy.state();
  const review = readRunRecord(folder, id).value?.changes?.review ?? 'pending';
  if (state && review === 'pending' && (state.frozen || existsSync(copy.root))) {
    if (!state.frozen && !attempt.redo) return state;
    return makeCopy(copy, { ...state, tree: (await snapshotCopy(copy, state)).tree });
  }
  const fresh = await makeCopy(copy);
  await updateRun(folder, id, context.now(), (stored) => ({ ...stored, changes: undefined }));
  return fresh;
}

/** Readies the copy that an isolated attempt works in. */
export async function openCopy(context: Context, run: Run, top: string): Promise<OpenCopy> {
  const folder = run.cwd ?? top;
  if (!existsSync(folder)) throw new Refusal('conflict', `the folder ${folder}, where this work was started, is gone`);
  const copy = new Copy(context, run.id, top);
  const isFirst = run.attempt.number === 1;
  const state = await (isFirst ? makeCopy(copy) : withReviewLock(context, () => reopen(context, copy, run)));
  const below = relative(top, realpathSync(folder));
  const cwd = join(copy.root, below);
  // Git keeps no empty folder.
  mkdirSync(cwd, { recursive: true });
  if (below.split('/')[0] === '..' || realpathSync(cwd) !== cwd) {
    throw new Refusal('conflict', `${folder} now leads out of its repository, or of the run's copy`);
  }
  const readOnly = [...state.dependencies, ...state.history];
  const notes = [`Working in a copy of ${top}.`];
  if (state.history.length === 0)
    notes.push("A private file is committed, so sandboxed commands cannot read git's history.");
  const conflicts = (run.attempt.redo && state.conflicts) || [];
  return { cwd, isolation: { root: copy.root, original: top, readOnly }, notes, conflicts };
}
