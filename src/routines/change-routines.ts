import { requireAgent } from '../agents/resolve-agent.ts';
import type { Context } from '../base/context.ts';
import { isRefusal, Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { plural } from '../base/text.ts';
import { admitAction } from './admit-action.ts';
import { unknownRoutine, viewRoutine } from './list-routines.ts';
import { pythonTimer } from './python-timer.ts';
import { maskedRoutine, type Routine, type RoutineView } from './routine.ts';
import { actionFor, agentTask, reminderAction } from './routine-action.ts';
import { checkedOptions, type RoutineOptions } from './routine-options.ts';
import { hasId, readRoutines, updateRoutines, withEnabled } from './routine-store.ts';
import { readSchedule } from './schedule/schedule.ts';
import { oneOffTime } from './schedule/stored-once.ts';
import { startCounting, stopCounting, versionOf } from './state/routine-state.ts';
import { isAddedByPerson, updateState, updateStates } from './state/state-store.ts';

const MOST_ROUTINES = 1000;
const NAME = /^[^\p{Cc}/]{1,64}$/u;

export interface NewRoutine extends RoutineOptions {
  schedule: string;
  task: string;
  name?: string;
  /** Store `task` as it stands, as a fish command line. */
  command?: boolean;
  /** A program is adding it, so it must be a plain task, and it gets none of its agent's grants. */
  byProgram?: boolean;
  /** `task` is a fixed text to send to the chat `to`, so nothing runs. */
  reminder?: boolean;
  /** The webhook message that asks for it. */
  requestId?: string;
}

export interface Changed {
  /** Set when a timer that Python Arka installed will ignore the change. It says how to remove that timer. */
  warning?: string;
}

function timerWarning(context: Context, id: string): string | undefined {
  const timer = pythonTimer(context.settings.paths.home, id);
  return (
    timer && `Python Arka's own timer for ${id} still runs it as it was installed. Remove it with: ${timer.removal}`
  );
}

function admittedAction(context: Context, { task, command, reminder, byProgram }: NewRoutine): string {
  if (task.trim() === '') throw new Refusal('invalid', 'empty task');
  if (reminder) return reminderAction(masked(task, context.settings.secrets));
  const action = command ? task.trim() : actionFor(task);
  if (byProgram && agentTask(action) === undefined) {
    const hint = 'Describe the task in words. A person can add a command with `arka routines add --command`.';
    throw new Refusal('blocked', 'a routine added this way must be an agent task, not a shell command', hint);
  }
  if (masked(action, context.settings.secrets) !== action) {
    const hint = "Name its variable instead, as in '$API_TOKEN' in single quotes.";
    throw new Refusal('invalid', 'the action holds one of your keys or tokens, which would be stored and listed', hint);
  }
  try {
    admitAction(context, action);
  } catch (error) {
    // Fish may be installed, or sub-agents enabled, later. Until then the list shows the problem.
    if (!isRefusal(error, 'disabled')) throw error;
  }
  return action;
}

/** The same id as Python Arka computes, so that adding one routine with both programs does not duplicate it. */
function idFor(name: string | undefined, schedule: string, action: string): string {
  if (!name) {
    const { createHash } = process.getBuiltinModule('node:crypto');
    return createHash('sha256').update(`${schedule}${action}`).digest('hex').slice(0, 8);
  }
  if (NAME.test(name)) return name;
  throw new Refusal('invalid', 'a name has up to 64 characters on one line, and no slash', 'Try one like disk-check.');
}

async function actsUnasked(context: Context, routine: Routine): Promise<boolean> {
  if (agentTask(routine.action) === undefined || routine.allow?.length || routine.agent || routine.to) return true;
  if (!isAddedByPerson(context, routine)) return false;
  return Boolean((await requireAgent(context.settings, 'default'))?.allow.length);
}

/** A program may not replace, remove, enable or run a routine that can act or send without approval. */
export async function refuseIfPersonsOwn(context: Context, id: string): Promise<void> {
  const routine = readRoutines(context.settings.paths).value?.find((each) => each.id === id);
  if (!routine || !(await actsUnasked(context, routine))) return;
  const hint = 'It can be disabled. Anything else is for a person, with `arka routines` or the dashboard.';
  throw new Refusal('blocked', `routine ${id} is a shell command, has grants or sends to a chat`, hint);
}

/** A routine with the same id is replaced, and moves to the end. */
export async function addRoutine(
  context: Context,
  wanted: NewRoutine,
): Promise<RoutineView & Changed & { replaced?: Routine }> {
  const { paths } = context.settings;
  const action = admittedAction(context, wanted);
  const options = await checkedOptions(context, action, wanted);
  const schedule = (await readSchedule(wanted.schedule, context.now(), options.tz ?? undefined)).text;
  // The same task with another folder, zone, agent or chat gets another id. A program's gets Python Arka's id.
  const place = wanted.byProgram ? '' : [options.cwd, options.tz, options.agent, options.model, options.to].join('');
  const id = idFor(wanted.name?.trim(), schedule, action + place);
  if (masked(id, context.settings.secrets) !== id) {
    throw new Refusal('invalid', 'the name holds one of your keys or tokens', 'Choose another.');
  }
  if (wanted.byProgram) await refuseIfPersonsOwn(context, id);
  let routine: Routine = {
    id,
    schedule,
    action,
    enabled: true,
    created: context.now(),
    ...options,
    reminder: wanted.reminder ? masked(wanted.task, context.settings.secrets) : undefined,
    request_id: wanted.requestId,
  };
  let replaced: Routine | undefined;
  await updateRoutines(paths, (entries, routines) => {
    const others = entries.filter((entry) => !hasId(entry, id));
    if (others.length >= MOST_ROUTINES) {
      throw new Refusal('too_large', `there are ${plural(others.length, 'routine')} already`, 'Remove one first.');
    }
    replaced = routines.find((each) => each.id === id);
    routine = { ...replaced, ...routine };
    return [...others, withEnabled(routine, true)];
  });
  const by_person = wanted.byProgram ? undefined : versionOf(routine);
  await updateState(context, id, (state) =>
    startCounting({ ...state, missed: undefined, failing: undefined, by_person }, routine, context.now()),
  );
  replaced &&= maskedRoutine(replaced, context.settings.secrets);
  return { ...viewRoutine(context, routine), replaced, warning: timerWarning(context, id) };
}

export async function setRoutineEnabled(
  context: Context,
  id: string,
  enabled: boolean,
): Promise<RoutineView & Changed> {
  const { paths } = context.settings;
  let before: Routine | undefined;
  await updateRoutines(paths, (entries, routines) => {
    before = routines.find((each) => each.id === id);
    if (!before || before.enabled === enabled) return undefined;
    if (enabled && (oneOffTime(before.schedule) ?? Number.POSITIVE_INFINITY) <= context.now()) {
      throw new Refusal('invalid', `routine ${id} was for one time, which has passed`, 'Run it now, or add it again.');
    }
    return entries.map((entry) => (hasId(entry, id) ? withEnabled(entry, enabled) : entry));
  });
  if (!before) throw unknownRoutine(id);
  const routine = { ...before, enabled };
  if (before.enabled !== enabled) {
    await updateState(context, id, (state) =>
      enabled ? startCounting(state, routine, context.now()) : stopCounting(state),
    );
  }
  return { ...viewRoutine(context, routine), warning: enabled ? undefined : timerWarning(context, id) };
}

/** A run that is under way goes on. */
export async function removeRoutine(context: Context, id: string): Promise<Changed> {
  await updateRoutines(context.settings.paths, (entries) => {
    const others = entries.filter((entry) => !hasId(entry, id));
    if (others.length === entries.length) throw unknownRoutine(id);
    return others;
  });
  await updateStates(context, (states) => states.delete(id));
  return { warning: timerWarning(context, id) };
}
