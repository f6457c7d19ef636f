import type { Run } from '../../domain/run.ts';
import { isAlive } from '../../system/process-identity.ts';
import { endProcesses } from '../../system/process-tree.ts';
import { workerOf } from '../../system/run-store.ts';
import { waitUntil } from '../../system/wait.ts';
import type { Context } from '../context.ts';
import { readMendedSubagent } from './read-subagent.ts';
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
