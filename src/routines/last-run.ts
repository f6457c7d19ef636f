import type { Context } from '../base/context.ts';
import { isAlive } from '../base/processes/process-identity.ts';
import { lookAtRun } from '../runs/read-subagent.ts';
import { isActive } from '../runs/run.ts';
import type { LastRun } from './routine.ts';
import type { RoutineState } from './routine-state.ts';

/** A routine's last run as it truly stands. Undefined once its sub-agent has been deleted. */
export function lastRun(context: Context, { last }: RoutineState): LastRun | undefined {
  if (!last) return undefined;
  const { ts, outcome, detail, runId, owner } = last;
  if (runId) {
    const run = lookAtRun(context, runId).value;
    if (!run) return undefined;
    return {
      ts,
      runId,
      outcome: isActive(run) ? 'running' : run.status === 'done' ? 'done' : 'failed',
      detail: run.error,
    };
  }
  const lost = outcome === 'running' && !(owner && isAlive(owner));
  return lost
    ? { ts, outcome: 'failed', detail: 'its process ended without reporting a result' }
    : { ts, outcome, detail };
}

export function isRunning(context: Context, state: RoutineState): boolean {
  return lastRun(context, state)?.outcome === 'running';
}
