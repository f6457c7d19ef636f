import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { namesIn } from '../base/files/files.ts';
import { Refusal } from '../base/refusal.ts';
import { settleRun } from './ending/settle-run.ts';
import { listSubagents } from './list-subagents.ts';
import { dependentsOf, readClaims } from './queue/open-runs.ts';
import { resolveRunId, unendedRun, unknownRun, unpostedRun } from './read-subagent.ts';
import { changesFolder, isAbandoned, REMOVED, removeRun } from './record/run-store.ts';
import { isActive, isPythons, type Run, unreviewedChanges } from './run.ts';

export interface Removal {
  /** Also removes a run with unapplied changes, which are then lost. */
  force?: boolean;
}

function reasonToKeep(context: Context, run: Run, { force }: Removal): Refusal | undefined {
  const { paths, subagents } = context.settings;
  const leftByPython = run.phase === 'python' && isAbandoned(run, subagents.timeout, context.now());
  if (isActive(run) && !leftByPython) return unendedRun(run, `Stop it first: subagent cancel ${run.id}`);
  const [next] = dependentsOf(readClaims(paths.subagents), run.id);
  if (next) {
    const hint = `Wait for that one to start, or stop it: subagent cancel ${next}`;
    return new Refusal('conflict', `sub-agent ${next} is queued to get the result of ${run.id}`, hint);
  }
  // A lost run's changes are not counted until it is settled.
  if (!force && (unreviewedChanges(run) || (run.isolation && !run.finished))) {
    const hint = `Apply or discard them first, or lose them with \`subagent delete ${run.id} --force\`.`;
    return new Refusal('conflict', `sub-agent ${run.id} has changes that are not applied`, hint);
  }
  return run.posted === false ? unpostedRun(run.id) : undefined;
}

/** Deleting a copy takes too long for the lock, so `removeRun` only renames it, and this deletes it afterwards. */
async function clearRemoved({ settings }: Context): Promise<void> {
  const all = changesFolder(settings.paths.subagents, '');
  for (const name of namesIn(all, REMOVED)) (await import('./isolation/store.ts')).removeFolder(join(all, name));
}

/** Removes an ended run's record, log and result. Returns its full id. */
export async function deleteSubagent(context: Context, given: string, removal: Removal = {}): Promise<string> {
  const id = resolveRunId(context, given);
  await settleRun(context, id).catch(() => {});
  const removed = await removeRun(context.settings.paths.subagents, id, ({ value }) => {
    const refusal = value && reasonToKeep(context, value, removal);
    if (refusal) throw refusal;
    return true;
  });
  if (!removed) throw unknownRun(given);
  await clearRemoved(context);
  return id;
}

/** Removes the runs that ended more than `seconds` ago, and gives their ids. */
export async function pruneSubagents(
  context: Context,
  seconds: number,
  dryRun = false,
  removal: Removal = {},
): Promise<string[]> {
  const unrecorded = listSubagents(context).items.filter((run) => !isPythons(run) && !isActive(run) && !run.finished);
  await Promise.allSettled(unrecorded.map(({ id }) => settleRun(context, id)));
  const cutoff = context.now() - seconds;
  const isOld = (run: Run | undefined): boolean =>
    run !== undefined && (run.finished ?? run.updated ?? run.created) < cutoff && !reasonToKeep(context, run, removal);
  const pruned: string[] = [];
  for (const { id } of listSubagents(context).items.filter(isOld)) {
    if (dryRun || (await removeRun(context.settings.paths.subagents, id, ({ value }) => isOld(value)))) pruned.push(id);
  }
  if (!dryRun) await clearRemoved(context);
  return pruned;
}
