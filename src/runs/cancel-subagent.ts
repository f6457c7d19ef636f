import type { Context } from '../base/context.ts';
import { isAlive } from '../base/processes/process-identity.ts';
import { endProcesses } from '../base/processes/process-tree.ts';
import { waitUntil } from '../base/wait.ts';
import { finishRun } from './ending/finish-run.ts';
import { readSettledSubagent, settleOpenRuns } from './ending/settle-run.ts';
import { CANCELLED, type Run } from './run.ts';
import { steerRun } from './steer-subagent.ts';

/** Longer than the grace period that the worker gives its own children. */
const WORKER_PATIENCE_MS = 5000;

/** Ends a run and its whole process tree, and keeps its partial output. A worker that does not respond is killed. */
export async function cancelSubagent(context: Context, id: string): Promise<Run> {
  const run = await steerRun(context, id, (live) =>
    live.phase === 'queued' ? live : { ...live, cancel_requested: true },
  );
  const { worker } = run.attempt;
  if (worker) {
    const hasLeft = await waitUntil(() => !isAlive(worker), WORKER_PATIENCE_MS);
    if (!hasLeft) await endProcesses([worker], 0);
  } else if (!(await finishRun(context, run, CANCELLED))) {
    // It left the queue just now, so there is a worker to stop after all.
    return cancelSubagent(context, run.id);
  }
  await settleOpenRuns(context, run.id).catch(() => {});
  return readSettledSubagent(context, run.id);
}
