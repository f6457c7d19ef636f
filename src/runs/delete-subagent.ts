import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { listSubagents } from './list-subagents.ts';
import { mendRuns } from './mend-runs.ts';
import { resolveRunId, undeliveredRun, unknownRun } from './read-subagent.ts';
import { isActive, type Run } from './run.ts';
import { isAbandoned, removeRun } from './run-store.ts';

function reasonToKeep(context: Context, run: Run): Refusal | undefined {
  const leftByPython = run.pid === undefined && isAbandoned(run, context.settings.subagents.timeout, context.now());
  if (isActive(run) && !leftByPython) {
    return new Refusal('conflict', `sub-agent ${run.id} is still running`, `Stop it first: subagent cancel ${run.id}`);
  }
  if (run.delivered !== false) return undefined;
  return undeliveredRun(run.id);
}

/** Removes an ended run's record, log and result, and gives its whole id. */
export async function deleteSubagent(context: Context, given: string): Promise<string> {
  const id = resolveRunId(context, given);
  await mendRuns(context, [id]);
  const removed = await removeRun(context.settings.paths.subagents, id, ({ value }) => {
    const refusal = value && reasonToKeep(context, value);
    if (refusal) throw refusal;
    return true;
  });
  if (!removed) throw unknownRun(given);
  return id;
}

/** Removes the runs that ended more than `seconds` ago, and gives their ids. */
export async function pruneSubagents(context: Context, seconds: number, dryRun = false): Promise<string[]> {
  const unrecorded = listSubagents(context).items.filter((run) => run.pid !== undefined && !run.finished);
  await mendRuns(
    context,
    unrecorded.map(({ id }) => id),
  );
  const cutoff = context.now() - seconds;
  const isOld = (run: Run | undefined): boolean =>
    run !== undefined && (run.finished ?? run.updated ?? run.created) < cutoff && !reasonToKeep(context, run);
  const pruned: string[] = [];
  for (const { id } of listSubagents(context).items.filter(isOld)) {
    if (dryRun || (await removeRun(context.settings.paths.subagents, id, ({ value }) => isOld(value)))) pruned.push(id);
  }
  return pruned;
}
