import type { Context } from '../base/context.ts';
import { type Damage, damageRefusal } from '../base/files/damage.ts';
import { readService, type ServiceState } from '../base/processes/service-file.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { parseGrants } from '../gates/approval.ts';
import { admitAction } from './admit-action.ts';
import type { PythonTimer } from './python-timer.ts';
import { pythonCanRun, pythonTimer } from './python-timer.ts';
import { destinationOf } from './reports/destination.ts';
import { maskedRoutine, type Routine, type RoutineView } from './routine.ts';
import { routineFolder } from './routine-options.ts';
import { readRoutines } from './routine-store.ts';
import { observedRun } from './state/past-runs.ts';
import { countSlots, nextSlot, type RoutineState, readableSchedule, scheduleOf } from './state/routine-state.ts';
import { readStates } from './state/state-store.ts';

export interface RoutineListing {
  routines: RoutineView[];
  damage?: Damage;
  scheduler: ServiceState;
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

/** Why the scheduler could not run it now. */
function problemOf(context: Context, routine: Routine): string | undefined {
  try {
    scheduleOf(routine);
    routineFolder(context, routine);
    parseGrants(routine.allow ?? []);
    if (routine.to) destinationOf(context, routine.to);
    if (!routine.reminder) admitAction(context, routine.action);
    return undefined;
  } catch (error) {
    return explain(error).message;
  }
}

type Timing = Pick<RoutineView, 'runner' | 'problem' | 'nextRun' | 'missed'>;

/** Python Arka's timer runs it whatever our parser, our gates and `enabled` say. */
function timingUnderTimer(context: Context, routine: Routine, state: RoutineState, timer: PythonTimer): Timing {
  const timing: Timing = { runner: 'python-timer', missed: state.missed };
  if (!pythonCanRun(routine)) {
    const problem = `Python Arka's timer cannot run it as it is set. Remove that timer with: ${timer.removal}`;
    return { ...timing, problem };
  }
  const schedule = readableSchedule(routine);
  // The timer counts an interval from a start that we do not know.
  return schedule?.kind === 'cron' ? { ...timing, nextRun: nextSlot(state, routine, schedule, context.now()) } : timing;
}

function timingUnderScheduler(context: Context, routine: Routine, state: RoutineState, isOn: boolean): Timing {
  const problem = problemOf(context, routine);
  const runner = routine.enabled && isOn && !problem ? 'scheduler' : 'nobody';
  const timing: Timing = { runner, problem, missed: state.missed };
  const schedule = routine.enabled && readableSchedule(routine);
  if (!schedule) return timing;
  const now = context.now();
  timing.nextRun = nextSlot(state, routine, schedule, now);
  // With the scheduler off nobody records the misses, so they are counted here as it would count them.
  const counted = isOn ? undefined : countSlots(state, routine, schedule, { now, running: false });
  return counted?.missed ? { ...timing, missed: counted.state.missed } : timing;
}

function viewOf(context: Context, routine: Routine, state: RoutineState, scheduler: ServiceState): RoutineView {
  const { paths, secrets } = context.settings;
  const timer = pythonTimer(paths.home, routine.id);
  const timing = timer
    ? timingUnderTimer(context, routine, state, timer)
    : timingUnderScheduler(context, routine, state, scheduler.state === 'running');
  return { routine: maskedRoutine(routine, secrets), last: observedRun(context, state.last), ...timing };
}

export function viewRoutine(context: Context, routine: Routine): RoutineView {
  const state = readStates(context).get(routine.id) ?? { id: routine.id };
  return viewOf(context, routine, state, readService(context.settings.paths.cache, 'scheduler'));
}

/** Writes nothing. */
export function listRoutines(context: Context): RoutineListing {
  const { paths } = context.settings;
  const { value = [], damage } = readRoutines(paths);
  const states = readStates(context);
  const scheduler = readService(paths.cache, 'scheduler');
  const routines = value.map((each) => viewOf(context, each, states.get(each.id) ?? { id: each.id }, scheduler));
  return { routines, damage, scheduler };
}
