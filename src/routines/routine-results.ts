import type { Context } from '../base/context.ts';
import { firstChars } from '../base/text.ts';
import { lookAtRun } from '../runs/read-subagent.ts';
import { lastRun } from './last-run.ts';
import type { LastRun } from './routine.ts';
import { readStates } from './routine-state-store.ts';

const RESULT_CHARS = 2000;

export interface RoutineResult extends LastRun {
  /** The start of its sub-agent's result. */
  text?: string;
}

/** A routine's last runs, newest first. One whose sub-agent has been deleted is left out. */
export function routineResults(context: Context, id: string): RoutineResult[] {
  const state = readStates(context.settings.paths.cache).get(id);
  return [state?.last, ...(state?.earlier ?? [])].flatMap((last) => {
    const run = lastRun(context, { id, last });
    const result = run?.runId && lookAtRun(context, run.runId).value?.result;
    return run ? { ...run, text: result ? firstChars(result, RESULT_CHARS) : undefined } : [];
  });
}
