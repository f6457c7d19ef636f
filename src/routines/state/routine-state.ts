import * as v from 'valibot';
import { identitySchema } from '../../base/processes/process-identity.ts';
import { orUndefined } from '../../base/refusal.ts';
import { ROUTINE_OUTCOMES, type Routine } from '../routine.ts';
import { checkedZone } from '../routine-options.ts';
import { parseSchedule } from '../schedule/schedule.ts';
import { dueSlots, nextRun, type Schedule } from '../schedule/slots.ts';

/** The most of a result that is sent. */
export const REPORT_CHARS = 16_000;

const storedRunSchema = v.object({
  ts: v.number(),
  outcome: v.picklist(ROUTINE_OUTCOMES),
  detail: v.optional(v.string()),
  runId: v.optional(v.string()),
  /** The process that will record the outcome. */
  owner: v.optional(identitySchema),
  job: v.optional(v.string()),
  /** Present until the chat `to` has been sent the outcome. `text` is a command's output, or a reminder. */
  report: v.optional(v.object({ to: v.string(), key: v.string(), text: v.optional(v.string()) })),
});

/** A routine's history, which routines.json has no place for. A *slot* is one time at which its schedule fires. */
export const routineStateSchema = v.looseObject({
  id: v.string(),
  /** The `versionOf` the routine that `counted` refers to. */
  version: v.optional(v.string()),
  /** The version that a person added here. Python Arka or an MCP client may have put another in its place. */
  by_person: v.optional(v.string()),
  /** Slots up to this time have been run or missed. Absent while the scheduler is not responsible for the routine. */
  counted: v.optional(v.number()),
  /** A slot has come, and its run has not begun yet. */
  owed: v.optional(v.boolean()),
  last: v.optional(storedRunSchema),
  /** The runs before the last, newest first. */
  earlier: v.optional(v.array(storedRunSchema)),
  /** Its chat has been told of a failure, and not yet of a success. */
  failing: v.optional(v.boolean()),
  missed: v.optional(v.object({ count: v.number(), ts: v.number() })),
});

export type RoutineState = v.InferOutput<typeof routineStateSchema>;
export type StoredRun = NonNullable<RoutineState['last']>;

/** A slot that is noticed later than this was missed, and its run is a catch-up. */
const ON_TIME_SECONDS = 90;
const KEPT_RUNS = 10;
const DAY_SECONDS = 86_400;

export const versionOf = ({ schedule, created, tz }: Routine): string =>
  `${created ?? ''} ${schedule}${tz ? ` ${tz}` : ''}`;

/** Refuses a schedule or a zone that cannot be read, as one that was edited by hand may be. */
export function scheduleOf({ schedule, tz }: Routine): Schedule {
  if (tz) checkedZone(tz);
  return parseSchedule(schedule);
}

/** For callers that skip a bad schedule. Lists show its error as the routine's problem. */
export function readableSchedule(routine: Routine): Schedule | undefined {
  return orUndefined(() => scheduleOf(routine));
}

/** Makes `last` the routine's last run, and keeps those before it. */
export function withNewRun(state: RoutineState, last: StoredRun): RoutineState {
  const earlier = state.last && [state.last, ...(state.earlier ?? [])].slice(0, KEPT_RUNS - 1);
  return { ...state, owed: undefined, last, earlier };
}

/** The time that an interval counts from. A creation time in the future would delay every slot, so it is ignored. */
function anchorOf({ created }: Routine, now: number): number {
  return created && created <= now + DAY_SECONDS ? created : 0;
}

/** A clock that is set back must not repeat slots. But a count more than a day ahead came from a wrong clock. */
function countedUntil(state: RoutineState, routine: Routine, now: number): number | undefined {
  const { counted, version } = state;
  return counted !== undefined && version === versionOf(routine) && counted <= now + DAY_SECONDS ? counted : undefined;
}

/** From now on, slots count. Earlier ones are never caught up. */
export function startCounting(state: RoutineState, routine: Routine, now: number): RoutineState {
  return { ...state, version: versionOf(routine), counted: now, owed: undefined };
}

export function stopCounting(state: RoutineState): RoutineState {
  return { ...state, counted: undefined, owed: undefined };
}

/** Undefined if no slot is left. */
export function nextSlot(state: RoutineState, routine: Routine, schedule: Schedule, now: number): number | undefined {
  const after = Math.max(now, countedUntil(state, routine, now) ?? now);
  const next = nextRun(schedule, after, anchorOf(routine, now), routine.tz || undefined);
  return Number.isFinite(next) ? next : undefined;
}

export interface Counted {
  state: RoutineState;
  /** How many slots this count found to be missed. */
  missed: number;
}

/** Counts the slots that have come since the last count. Together they owe one run, or none if one is under way. */
export function countSlots(
  state: RoutineState,
  routine: Routine,
  schedule: Schedule,
  { now, running }: { now: number; running: boolean },
): Counted {
  const zone = routine.tz || undefined;
  // A one-off has no later slot, so it is owed its run even if the scheduler first sees it late.
  const isUnrun = schedule.kind === 'once' && (state.last?.ts ?? 0) < schedule.at;
  const after = countedUntil(state, routine, now) ?? (isUnrun ? 0 : undefined);
  if (after === undefined) return { state: startCounting(state, routine, now), missed: 0 };
  const anchor = anchorOf(routine, now);
  const { count, latest } = dueSlots(schedule, after, now, anchor, zone);
  if (latest === undefined) return { state, missed: 0 };

  const onTime = !running && !state.owed && now - latest <= ON_TIME_SECONDS;
  const missed = onTime ? count - 1 : count;
  const next = { ...startCounting(state, routine, now), owed: !running || undefined };
  if (missed === 0) {
    const recent = state.missed && now - state.missed.ts < DAY_SECONDS;
    return { state: { ...next, missed: recent ? state.missed : undefined }, missed };
  }
  // When the latest slot runs on time, the last one to be missed is the one before it.
  const ts = (onTime && dueSlots(schedule, after, latest - 1, anchor, zone).latest) || latest;
  // Misses add up for as long as no run comes between them.
  const earlier = state.missed && (state.owed || state.missed.ts > (state.last?.ts ?? 0)) ? state.missed.count : 0;
  return { state: { ...next, missed: { count: earlier + missed, ts } }, missed };
}
