import type { Context } from '../../base/context.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { identify, isAlive, signalProcess } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { waitUntil } from '../../base/wait.ts';
import { cancelSubagent } from '../../runs/cancel-subagent.ts';
import { lookAtRun } from '../../runs/read-subagent.ts';
import { isActive } from '../../runs/run.ts';
import { listArkaProcesses } from './list-processes.ts';

const STOP_PATIENCE_MS = 10_000;
/** `ps` works a start time out from the uptime, so two readings can differ by a second. */
const START_SLACK_SECONDS = 1;

function isSame(seen: ArkaProcess, current: ArkaProcess): boolean {
  const drift = Math.abs((seen.started ?? Number.NaN) - (current.started ?? Number.NaN));
  return (
    seen.pid === current.pid &&
    seen.role === current.role &&
    seen.runId === current.runId &&
    drift <= START_SLACK_SECONDS
  );
}

/** Stops a process from an earlier listing. `finishing` means that it was told to, and is seeing its work through. */
export async function stopProcess(context: Context, seen: ArkaProcess): Promise<'stopped' | 'finishing'> {
  const identity = identify(seen.pid);
  const current = identity && (await listArkaProcesses(context)).find((each) => isSame(seen, each));
  if (!identity || !current) throw new Refusal('not_found', `Process ${seen.pid} has already ended.`);
  if (!current.own) throw new Refusal('blocked', `process ${seen.pid} belongs to another user`, 'Ask them to stop it.');

  const run = current.runId ? lookAtRun(context, current.runId).value : undefined;
  // A worker for another cache folder has no record here. It takes the signal as a cancel.
  if (run?.attempt.worker?.pid === current.pid && isActive(run)) await cancelSubagent(context, run.id);
  else signalProcess(identity, 'SIGTERM');
  return (await waitUntil(() => !isAlive(identity), STOP_PATIENCE_MS)) ? 'stopped' : 'finishing';
}
