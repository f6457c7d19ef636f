import type { Context } from '../../base/context.ts';
import { isAlive } from '../../base/processes/process-identity.ts';
import { firstChars } from '../../base/text.ts';
import { lookAtRun } from '../../runs/read-subagent.ts';
import type { LastRun } from '../routine.ts';
import type { RoutineState, StoredRun } from './routine-state.ts';
import { readStates } from './state-store.ts';

const RESULT_CHARS = 2000;

/** A stored run, checked against its sub-agent or its process. Undefined once its sub-agent has been deleted. */
export function observedRun(context: Context, stored: StoredRun | undefined): LastRun | undefined {
  if (!stored) return undefined;
  const { ts, outcome, detail, runId, owner } = stored;
  if (runId) {
    const run = lookAtRun(context, runId).value;
    return run && { ts, runId, outcome: run.phase === 'ended' ? run.status : 'running', detail: run.error };
  }
  const isLost = outcome === 'running' && !(owner && isAlive(owner));
  if (isLost) return { ts, outcome: 'failed', detail: 'its process ended without reporting a result' };
  return { ts, outcome, detail };
}

export function isRunning(context: Context, { last }: RoutineState): boolean {
  return observedRun(context, last)?.outcome === 'running';
}

export interface RoutineResult extends LastRun {
  /** The start of its sub-agent's result. */
  text?: string;
}

/** A routine's last runs, newest first. One whose sub-agent has been deleted is left out. */
export function routineResults(context: Context, id: string): RoutineResult[] {
  const state = readStates(context).get(id);
  return [state?.last, ...(state?.earlier ?? [])].flatMap((last) => {
    const run = observedRun(context, last);
    const result = run?.runId && lookAtRun(context, run.runId).value?.result;
    return run ? { ...run, text: result ? firstChars(result, RESULT_CHARS) : undefined } : [];
  });
}
