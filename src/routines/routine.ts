import * as v from 'valibot';
import { masked } from '../base/secrets.ts';
import { OFF_WORDS, ON_WORDS } from '../base/text.ts';
import { localStamp } from '../base/time.ts';
import { oneOffTime } from './schedule/stored-once.ts';

const switchSchema = v.pipe(
  v.union([v.boolean(), v.number(), v.string()]),
  v.transform((value) => String(value).trim().toLowerCase()),
  v.picklist([...ON_WORDS, ...OFF_WORDS]),
  v.transform((word) => ON_WORDS.includes(word)),
);

export const routineSchema = v.looseObject({
  id: v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.nonEmpty()),
  schedule: v.string(),
  action: v.string(),
  enabled: v.nullish(switchSchema, true),
  created: v.fallback(
    v.nullish(v.union([v.number(), v.pipe(v.string(), v.decimal(), v.transform(Number))])),
    undefined,
  ),
  /** The folder that it works in. */
  cwd: v.nullish(v.string()),
  /** What its sub-agent may do without asking. */
  allow: v.nullish(v.union([v.array(v.string()), v.string()])),
  /** What does its task, as `--agent` and `--model` named them. */
  agent: v.nullish(v.string()),
  model: v.nullish(v.string()),
  /** Its sub-agent works in a copy of the folder's repository. */
  isolate: v.nullish(switchSchema),
  /** The zone of its times of day, when it is not the system's. */
  tz: v.nullish(v.string()),
  /** The chat that its results are sent to, as `channel:id`. */
  to: v.nullish(v.string()),
  /** A reminder's text, which is sent as it is. Its `action` is only for programs that do not know this field. */
  reminder: v.nullish(v.string()),
  /** The webhook message that a reminder was set for. */
  request_id: v.nullish(v.string()),
});

export type Routine = v.InferOutput<typeof routineSchema>;

export const ROUTINE_OUTCOMES = ['running', 'done', 'failed', 'blocked'] as const;

export interface LastRun {
  ts: number;
  outcome: (typeof ROUTINE_OUTCOMES)[number];
  detail?: string;
  /** Its sub-agent, from whose record the outcome is read. */
  runId?: string;
}

export interface RoutineView {
  routine: Routine;
  nextRun?: number;
  runner: 'scheduler' | 'python-timer' | 'nobody';
  /** Why it cannot run: a schedule that we cannot read, an action that a gate refuses, no fish. */
  problem?: string;
  last?: LastRun;
  /** The latest series of slots that did not run on time, and the time of the last of them. */
  missed?: { count: number; ts: number };
}

/** For display. We never store a key in an action, but Python Arka or an editor may have. */
export function maskedRoutine(routine: Routine, secrets: readonly string[]): Routine {
  return { ...routine, action: masked(routine.action, secrets) };
}

/** Its schedule for a person: a one-off in local time, and times of day with their zone. */
export function scheduleLabel({ schedule, tz }: Routine): string {
  const at = oneOffTime(schedule);
  if (at) return `once ${localStamp(at, ' ').slice(0, -':00'.length)}`;
  return tz ? `${schedule} ${tz}` : schedule;
}

export function routineLine(routine: Routine, separator: string): string {
  return `${routine.id}${separator}${scheduleLabel(routine)} → ${routine.action}${routine.to ? ` → ${routine.to}` : ''}`;
}
