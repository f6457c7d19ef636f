import type { Context } from '../base/context.ts';
import type { Damage } from '../base/files/damage.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { plural } from '../base/text.ts';
import { isRunning } from './last-run.ts';
import { pythonTimer } from './python-timer.ts';
import { logRoutine } from './record-run.ts';
import { retireOneOffs } from './retire-one-offs.ts';
import type { Routine } from './routine.ts';
import { countSlots, nextSlot, scheduleOf, stopCounting } from './routine-state.ts';
import { type RoutineStates, updateState, updateStates } from './routine-state-store.ts';
import { readRoutines } from './routine-store.ts';
import { runRoutineInBackground } from './run-routine.ts';
import type { Schedule } from './schedule/slots.ts';

export interface Round {
  /** When the next round has something to do, if nothing changes before. */
  next: number;
  /** What happened, a line each. */
  news: string[];
  damage?: Damage;
}

interface Plan extends Omit<Round, 'news'> {
  owed: Routine[];
  misses: { id: string; text: string }[];
}

/** Undefined for a routine that is not ours to run. */
function scheduleToKeep(context: Context, routine: Routine): Schedule | undefined {
  if (!routine.enabled || pythonTimer(context.settings.paths.home, routine.id)) return undefined;
  try {
    return scheduleOf(routine);
  } catch {
    return undefined; // Lists show it as the routine's problem.
  }
}

/** Counts the slots that have come into `states`. */
function planRound(context: Context, states: RoutineStates, zone: string | undefined): Plan {
  const { value: routines = [], damage } = readRoutines(context.settings.paths);
  const plan: Plan = { next: Number.POSITIVE_INFINITY, owed: [], misses: [], damage };
  const now = context.now();
  const gone = new Set(damage ? [] : states.keys());
  for (const routine of routines) {
    const { id } = routine;
    gone.delete(id);
    const before = states.get(id) ?? { id };
    const schedule = scheduleToKeep(context, routine);
    if (!schedule) {
      states.set(id, stopCounting(before));
      continue;
    }
    const running = isRunning(context, before);
    const { state, missed } = countSlots(before, routine, schedule, { now, running, zone });
    states.set(id, state);
    plan.next = Math.min(plan.next, nextSlot(state, routine, schedule, now, zone));
    if (state.owed) plan.owed.push(routine);
    const sequel = running ? 'its last run is still going' : 'one run catches up';
    if (missed > 0) plan.misses.push({ id, text: `missed ${plural(missed, 'slot')}; ${sequel}` });
  }
  // An editor may remove the file for a moment as it saves, so a run under way is not forgotten.
  for (const [id, state] of states) if (gone.has(id) && !isRunning(context, state)) states.delete(id);
  return plan;
}

/** One round of the scheduler: starts every routine that is due. `zone` stands in for the system's time zone. */
export async function runDueRoutines(context: Context, zone?: string): Promise<Round> {
  const { cache } = context.settings.paths;
  const { next, owed, misses, damage } = await updateStates(cache, (states) => planRound(context, states, zone));
  const news = misses.map(({ id, text }) => `${id}: ${text}`);
  for (const { id, text } of misses) await logRoutine(context, id, text);
  for (const { id } of owed) {
    try {
      const { runId } = await runRoutineInBackground(context, id);
      news.push(`${id}: started${runId ? ` sub-agent ${runId}` : ''}`);
    } catch (error) {
      // With the queue full, the slot stays owed until a later round.
      const busy = error instanceof Refusal && error.code === 'busy';
      await updateState(cache, id, (state) => ({ ...state, owed: busy || undefined }));
      news.push(`${id}: not run: ${explain(error).message}`);
    }
  }
  await retireOneOffs(context);
  return { next, news, damage };
}
