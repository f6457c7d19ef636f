import type { Context } from '../../base/context.ts';
import { type StopOutcome, waitForExit } from '../../base/processes/control-service.ts';
import type { ArkaProcess } from '../../base/processes/process.ts';
import { identify, signalProcess } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { cancelSubagent } from '../../runs/cancel-subagent.ts';
import { lookAtRun } from '../../runs/read-subagent.ts';
import { isActive } from '../../runs/run.ts';
import { listArkaProcesses } from './list-processes.ts';

/** `ps` derives start times from the uptime, so two readings can differ by a second. */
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

/** Stops a process from an earlier listing, after checking that its PID has not been reused. */
export async function stopProcess(context: Context, seen: ArkaProcess): Promise<StopOutcome> {
  const identity = identify(seen.pid);
  const current = identity && (await listArkaProcesses(context)).find((each) => isSame(seen, each));
  if (!identity || !current) throw new Refusal('not_found', `Process ${seen.pid} has already ended.`);
  if (!current.own) throw new Refusal('blocked', `process ${seen.pid} belongs to another user`, 'Ask them to stop it.');

  const run = current.runId ? lookAtRun(context, current.runId).value : undefined;
  // A worker for another cache folder has no record here. It takes the signal as a cancel.
  if (run?.attempt.worker?.pid === current.pid && isActive(run)) await cancelSubagent(context, run.id);
  else signalProcess(identity, 'SIGTERM');
  return waitForExit(identity);
}
