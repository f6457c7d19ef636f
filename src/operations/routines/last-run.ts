import type { LastRun } from '../../domain/routine.ts';
import type { RoutineState } from '../../domain/routine-state.ts';
import { isActive } from '../../domain/run.ts';
import { isAlive } from '../../system/process-identity.ts';
import type { Context } from '../context.ts';
import { lookAtRun } from '../subagents/read-subagent.ts';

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
