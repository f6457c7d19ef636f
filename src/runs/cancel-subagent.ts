import type { Context } from '../base/context.ts';
import { isAlive } from '../base/processes/process-identity.ts';
import { endProcesses } from '../base/processes/process-tree.ts';
import { waitUntil } from '../base/wait.ts';
import { readMendedSubagent } from './read-subagent.ts';
import type { Run } from './run.ts';
import { workerOf } from './run-store.ts';
import { steerRun } from './steer-subagent.ts';

/** Long enough for the worker to give its processes their own time to stop. */
const WORKER_PATIENCE_MS = 5000;

/** Ends a run and its whole process tree, and keeps its partial output. A worker that does not respond is killed. */
export async function cancelSubagent(context: Context, id: string): Promise<Run> {
  const run = await steerRun(context, id, (stored) => ({ ...stored, cancel_requested: true }));
  const worker = workerOf(run);
  if (worker && !(await waitUntil(() => !isAlive(worker), WORKER_PATIENCE_MS))) await endProcesses([worker], 0);
  return readMendedSubagent(context, run.id);
}
