import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { listSubagents } from './list-subagents.ts';
import { dependentsOf, readClaims } from './queue/open-runs.ts';
import { resolveRunId, unknownRun, unpostedRun } from './read-subagent.ts';
import { isActive, isPythons, type Run } from './run.ts';
import { isAbandoned, removeRun } from './run-store.ts';
import { settleRun } from './settle-run.ts';

function reasonToKeep(context: Context, run: Run): Refusal | undefined {
  const { paths, subagents } = context.settings;
  const leftByPython = run.phase === 'python' && isAbandoned(run, subagents.timeout, context.now());
  if (isActive(run) && !leftByPython) {
    const doing = run.phase === 'queued' ? 'queued' : 'running';
    return new Refusal('conflict', `sub-agent ${run.id} is still ${doing}`, `Stop it first: subagent cancel ${run.id}`);
  }
  const [next] = dependentsOf(readClaims(paths.subagents), run.id);
  if (next) {
    const hint = `Wait for that one to start, or stop it: subagent cancel ${next}`;
    return new Refusal('conflict', `sub-agent ${next} is queued to get the result of ${run.id}`, hint);
  }
  return run.posted === false ? unpostedRun(run.id) : undefined;
}

/** Removes an ended run's record, log and result, and gives its whole id. */
export async function deleteSubagent(context: Context, given: string): Promise<string> {
  const id = resolveRunId(context, given);
  await settleRun(context, id).catch(() => {});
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
  const unrecorded = listSubagents(context).items.filter((run) => !isPythons(run) && !isActive(run) && !run.finished);
  await Promise.allSettled(unrecorded.map(({ id }) => settleRun(context, id)));
  const cutoff = context.now() - seconds;
  const isOld = (run: Run | undefined): boolean =>
    run !== undefined && (run.finished ?? run.updated ?? run.created) < cutoff && !reasonToKeep(context, run);
  const pruned: string[] = [];
  for (const { id } of listSubagents(context).items.filter(isOld)) {
    if (dryRun || (await removeRun(context.settings.paths.subagents, id, ({ value }) => isOld(value)))) pruned.push(id);
  }
  return pruned;
}
