import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { explain, isRefusal } from '../../base/refusal.ts';
import { plural } from '../../base/text.ts';
import { pythonTimer } from '../python-timer.ts';
import type { Routine } from '../routine.ts';
import { readRoutines } from '../routine-store.ts';
import { logRoutine } from '../running/record-run.ts';
import { runRoutineInBackground } from '../running/run-routine.ts';
import { isRunning } from '../state/past-runs.ts';
import { countSlots, nextSlot, readableSchedule, stopCounting } from '../state/routine-state.ts';
import { type RoutineStates, updateState, updateStates } from '../state/state-store.ts';
import { retireOneOffs } from './retire-one-offs.ts';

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

/** Counts the slots that have come into `states`. */
function planRound(context: Context, states: RoutineStates): Plan {
  const { value: routines = [], damage } = readRoutines(context.settings.paths);
  const plan: Plan = { next: Number.POSITIVE_INFINITY, owed: [], misses: [], damage };
  const now = context.now();
  const gone = new Set(damage ? [] : states.keys());
  for (const routine of routines) {
    const { id } = routine;
    gone.delete(id);
    const before = states.get(id) ?? { id };
    const isOurs = routine.enabled && !pythonTimer(context.settings.paths.home, id);
    const schedule = isOurs && readableSchedule(routine);
    if (!schedule) {
      states.set(id, stopCounting(before));
      continue;
    }
    const running = isRunning(context, before);
    const { state, missed } = countSlots(before, routine, schedule, { now, running });
    states.set(id, state);
    plan.next = Math.min(plan.next, nextSlot(state, routine, schedule, now) ?? plan.next);
    if (state.owed) plan.owed.push(routine);
    const sequel = running ? 'its last run is still going' : 'one run catches up';
    if (missed > 0) plan.misses.push({ id, text: `missed ${plural(missed, 'slot')}; ${sequel}` });
  }
  // An editor may remove the file for a moment while saving, so keep the state of a run that is under way.
  for (const [id, state] of states) if (gone.has(id) && !isRunning(context, state)) states.delete(id);
  return plan;
}

/** One round of the scheduler: starts every routine that is due. */
export async function runDueRoutines(context: Context): Promise<Round> {
  const { next, owed, misses, damage } = await updateStates(context, (states) => planRound(context, states));
  const news = misses.map(({ id, text }) => `${id}: ${text}`);
  for (const { id, text } of misses) await logRoutine(context, id, text);
  for (const { id } of owed) {
    try {
      const { runId } = await runRoutineInBackground(context, id);
      news.push(`${id}: started${runId ? ` sub-agent ${runId}` : ''}`);
    } catch (error) {
      // With the queue full, the slot stays owed until a later round.
      const busy = isRefusal(error, 'busy');
      await updateState(context, id, (state) => ({ ...state, owed: busy || undefined }));
      news.push(`${id}: not run: ${explain(error).message}`);
    }
  }
  await retireOneOffs(context);
  return { next, news, damage };
}
