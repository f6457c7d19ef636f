import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { awaitingReview } from '../queue/dependencies.ts';
import type { Run } from '../run.ts';
import { requireCopy, reviewChanges } from './changes.ts';
import { commitToBranch } from './copy/branch.ts';
import { Copy, type CopyState } from './copy/copy.ts';
import { keepLeftOut } from './copy/left-out.ts';
import { lstatBelow } from './copy/list-files.ts';
import { ignoredFiles, snapshotCopy, snapshotOriginal } from './copy/snapshot.ts';
import { CONFLICT_END, changedPaths, contentsOf, type Entry, LINK_MODE, mergeTrees } from './copy/trees.ts';
import { countsOf, summariseTrees } from './file-changes.ts';
import type { Content } from './put-file.ts';
import { flushAllIn } from './store.ts';
import { recordReview, type Step, writeFiles } from './write-files.ts';

const MOST_NAMED = 20;

/** The person and the run have changed the same thing. Nothing was written. */
export class ApplyConflict extends Refusal {
  constructor(
    id: string,
    readonly files: string[],
  ) {
    const more = files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : '';
    super(
      'conflict',
      `the changes of sub-agent ${id} conflict with yours in ${files.slice(0, MOST_NAMED).join(', ')}${more}`,
      `Nothing was changed. Have it redo its work on today's files with \`subagent redo ${id}\`, or take the work as a branch with \`subagent apply ${id} --branch NAME\`.`,
    );
  }
}

/** An existing file keeps its permissions. Only the executable bits follow the run's version. */
function modeFor({ mode }: Entry, old: number | undefined): number {
  if (mode === LINK_MODE) return 0o120777;
  const isExecutable = mode === '100755';
  if (old === undefined) return isExecutable ? 0o100777 : 0o100666;
  if (isExecutable === Boolean(old & 0o100)) return old;
  return isExecutable ? old | ((old & 0o444) >> 2) : old & ~0o111;
}

async function mergeSteps(copy: Copy, { base }: CopyState, tree: string): Promise<Step[]> {
  const touched = (await changedPaths(copy, base, tree)).map(({ path }) => path);
  const today = await snapshotOriginal(copy, touched);
  const merged = await mergeTrees(copy, base, today.tree, tree);
  if (merged.conflicts.length > 0) throw new ApplyConflict(copy.id, merged.conflicts);
  const changes = await changedPaths(copy, today.tree, merged.tree);
  const contents = await contentsOf(copy, changes);
  const look = lstatBelow(copy.top);
  return changes.map(({ path, before, after }) => {
    const stats = look(path);
    const content = (entry: Entry | undefined): Content | undefined =>
      entry && {
        mode: modeFor(entry, stats?.isFile() ? stats.mode : undefined),
        bytes: contents.get(entry.object) as Buffer,
      };
    return { path, before: content(before), after: content(after) };
  });
}

/** A redo leaves conflict markers in the copy, and the run may not have resolved them. */
async function requireNoConflictMarkers(copy: Copy, { conflicts = [] }: CopyState, tree: string): Promise<void> {
  if (conflicts.length === 0) return;
  const marked = await copy.ledger.answer(['grep', '-l', '-e', `^${CONFLICT_END}`, tree, '--', ...conflicts]);
  if (marked) throw new ApplyConflict(copy.id, marked.replaceAll(`${tree}:`, '').split('\n'));
}

/** A run's diff is relative to the runs that it builds on, so it is incomplete without theirs. */
function requireEarlierReviewed({ context, id }: Copy, { buildsOn }: CopyState): void {
  const [earlier] = awaitingReview(context, buildsOn?.runs);
  if (!earlier) return;
  const hint = `Apply or discard that one first: subagent diff ${earlier.id}`;
  throw new Refusal('conflict', `sub-agent ${id} builds on the changes of ${earlier.id}, which are not applied`, hint);
}

export interface Apply {
  /** Commits the changes to this new branch, and leaves the working files alone. */
  branch?: string;
  /** From `readChanges`. Refuses if the copy has changed since. */
  version?: string;
}

/** Merges an isolated run's changes into the person's working files, all or none. */
export function applyChanges(context: Context, id: string, { branch, version }: Apply = {}): Promise<Run> {
  return reviewChanges(context, id, async (run) => {
    if (!run.isolation) {
      const hint = `Take them back with \`subagent discard ${run.id}\`.`;
      throw new Refusal('conflict', `sub-agent ${run.id} worked in place, so its changes are already there`, hint);
    }
    const copy = new Copy(context, run.id, run.isolation.top);
    if (!existsSync(copy.top)) throw new Refusal('conflict', `the folder ${copy.top} is gone`, 'Put it back first.');
    const state = requireCopy(copy);
    const [{ tree, leftOut }, ignored] = await Promise.all([snapshotCopy(copy, state), ignoredFiles(copy, state)]);
    if (version !== undefined && version !== tree) {
      throw new Refusal('conflict', `the changes of sub-agent ${run.id} are not those you saw`, 'Review them again.');
    }
    const counts = countsOf(await summariseTrees(copy, state.base, tree));
    let reviewed: Run;
    if (branch === undefined) {
      requireEarlierReviewed(copy, state);
      await requireNoConflictMarkers(copy, state, tree);
      const steps = await mergeSteps(copy, state, tree);
      reviewed = await writeFiles(context, run, copy.top, steps, { ...counts, review: 'applied' });
    } else {
      await commitToBranch(copy, state, tree, { branch, task: run.task });
      await flushAllIn(copy.top, context.settings);
      reviewed = await recordReview(context, run, { ...counts, review: 'branched', branch });
    }
    if (keepLeftOut(copy, [...leftOut, ...ignored])) copy.freeze(state, tree);
    return reviewed;
  });
}
