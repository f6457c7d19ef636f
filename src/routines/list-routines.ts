import type { Context } from '../base/context.ts';
import { type Damage, damageRefusal } from '../base/files/damage.ts';
import { readService, type ServiceState } from '../base/processes/service-file.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { parseGrants } from '../gates/approval.ts';
import { admitAction } from './admit-action.ts';
import { lastRun } from './last-run.ts';
import { pythonCanRun, pythonTimer } from './python-timer.ts';
import { destinationOf } from './reports/destination.ts';
import { maskedRoutine, type Routine, type RoutineView } from './routine.ts';
import { routineFolder } from './routine-options.ts';
import { countSlots, nextSlot, type RoutineState, scheduleOf } from './routine-state.ts';
import { readStates } from './routine-state-store.ts';
import { readRoutines } from './routine-store.ts';
import { statePath } from './state-path.ts';

export interface RoutineListing {
  routines: RoutineView[];
  damage?: Damage;
  scheduler: ServiceState;
}

/** The file that changes when a routine runs or is missed. */
export function routineStatePath(context: Context): string {
  return statePath(context.settings.paths.cache);
}

export function unknownRoutine(id: string): Refusal {
  return new Refusal('not_found', `No routine ${id}.`);
}

export function readRoutine(context: Context, id: string): Routine {
  const { value, damage } = readRoutines(context.settings.paths);
  const routine = value?.find((each) => each.id === id);
  if (routine) return routine;
  throw damage && !value ? damageRefusal(damage) : unknownRoutine(id);
}

function viewOf(context: Context, routine: Routine, state: RoutineState, scheduler: ServiceState): RoutineView {
  const shown = maskedRoutine(routine, context.settings.secrets);
  const view: RoutineView = { routine: shown, runner: 'nobody', last: lastRun(context, state), missed: state.missed };
  const timer = pythonTimer(context.settings.paths.home, routine.id);
  try {
    const [schedule, now] = [scheduleOf(routine), context.now()];
    // Python's timers count an interval from a start that we do not know.
    const known = timer ? schedule.kind === 'cron' && pythonCanRun(routine) : routine.enabled;
    const next = known ? nextSlot(state, routine, schedule, now) : Number.NaN;
    if (Number.isFinite(next)) view.nextRun = next;
    if (routine.enabled && !timer && scheduler.state !== 'running') {
      // Nobody is there to record what is being missed, so it is counted here as a scheduler would count it.
      const counted = countSlots(state, routine, schedule, { now, running: false });
      if (counted.missed > 0) view.missed = counted.state.missed;
    }
    routineFolder(context, routine);
    parseGrants(routine.allow ?? []);
    if (routine.to) destinationOf(context, routine.to);
    if (!routine.reminder) admitAction(context, routine.action);
  } catch (error) {
    // Python's timer asks neither our parser nor our gates.
    if (!timer) view.problem = explain(error).message;
  }
  if (timer && !pythonCanRun(routine)) {
    view.problem = `Python Arka's timer cannot run it as it is set. Remove that timer with: ${timer.removal}`;
  }
  if (timer) view.runner = 'python-timer';
  else if (routine.enabled && !view.problem && scheduler.state === 'running') view.runner = 'scheduler';
  return view;
}

export function viewRoutine(context: Context, routine: Routine): RoutineView {
  const { cache } = context.settings.paths;
  const state = readStates(cache).get(routine.id) ?? { id: routine.id };
  return viewOf(context, routine, state, readService(cache, 'scheduler'));
}

/** Writes nothing. */
export function listRoutines(context: Context): RoutineListing {
  const { paths } = context.settings;
  const { value = [], damage } = readRoutines(paths);
  const states = readStates(paths.cache);
  const scheduler = readService(paths.cache, 'scheduler');
  const routines = value.map((each) => viewOf(context, each, states.get(each.id) ?? { id: each.id }, scheduler));
  return { routines, damage, scheduler };
}
