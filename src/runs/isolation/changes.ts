import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { readSettledSubagent } from '../ending/settle-run.ts';
import { readSubagent, unendedRun } from '../read-subagent.ts';
import { type Changes, isActive, type Run } from '../run.ts';
import { Copy, type CopyState } from './copy/copy.ts';
import { ignoredFiles, snapshotCopy } from './copy/snapshot.ts';
import { editedFiles } from './edits.ts';
import { type ChangedFile, compareTrees } from './file-changes.ts';
import { withReviewLock } from './review-lock.ts';

export interface RunChanges {
  run: Run;
  files: ChangedFile[];
  /** The files that an apply would skip, each as `PATH (REASON)`. */
  leftOut: string[];
  /** The git tree of these changes. An apply can require it, to write exactly what the person reviewed. */
  version?: string;
  /** Where an isolated run's files are, until they are applied or discarded. */
  copy?: string;
}

export function requireCopy(copy: Copy): CopyState {
  const state = copy.state();
  if (state && copy.hasWork(state)) return state;
  const hint = `Forget its changes with \`subagent discard ${copy.id}\`.`;
  throw new Refusal('damaged', `the copy that sub-agent ${copy.id} worked in is gone: ${copy.root}`, hint);
}

async function changesOf(context: Context, run: Run): Promise<Omit<RunChanges, 'run'>> {
  if (!run.isolation) return { files: editedFiles(context, run), leftOut: [] };
  const copy = new Copy(context, run.id, run.isolation.top);
  const review = run.changes?.review;
  // A discard is recorded before its copy is removed, so part of the copy may still be there.
  const isDiscarded = review === 'discarded' && !isActive(run);
  if (isDiscarded || (review !== 'pending' && !copy.state())) return { files: [], leftOut: [] };
  const state = requireCopy(copy);
  const { tree, leftOut } = await snapshotCopy(copy, state);
  const [files, ignored] = await Promise.all([compareTrees(copy, state.base, tree), ignoredFiles(copy, state)]);
  return { files, leftOut: [...leftOut, ...ignored], version: tree, copy: state.frozen ? undefined : copy.root };
}

/** What a run has changed. For a live run, its changes so far. */
export async function readChanges(context: Context, id: string): Promise<RunChanges> {
  const run = readSubagent(context, id);
  const { files, ...rest } = await changesOf(context, run);
  return { run, ...rest, files: files.map((file) => ({ ...file, diff: masked(file.diff, context.settings.secrets) })) };
}

export function reviewWords({ review, branch }: Changes): string {
  return review === 'branched' ? `put on the branch ${branch}` : review;
}

/** Calls `review` under the review lock. Refuses unless the run has ended and its changes are still pending. */
export async function reviewChanges(
  context: Context,
  id: string,
  review: (run: Run, changes: Changes) => Promise<Run>,
): Promise<Run> {
  const wholeId = (await readSettledSubagent(context, id)).id;
  return withReviewLock(context, () => {
    const run = readSubagent(context, wholeId);
    if (isActive(run)) throw unendedRun(run, `Wait for it with \`subagent wait ${run.id}\`, or cancel it.`);
    if (!run.changes) throw new Refusal('conflict', `sub-agent ${run.id} has no changes on record`);
    if (run.changes.review === 'pending') return review(run, run.changes);
    throw new Refusal('conflict', `the changes of sub-agent ${run.id} were already ${reviewWords(run.changes)}`);
  });
}
