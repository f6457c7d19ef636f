import * as v from 'valibot';
import { EXIT_CODES } from '../base/exit-codes.ts';
import { type Chat, chatOf } from '../chats/chat.ts';
import { GRANTS } from '../gates/approval.ts';

// A run is one sub-agent. Each time that it is resumed, it makes a new attempt under the same id.

export const OUTCOMES = ['error', 'timed_out', 'cancelled', 'lost'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Python Arka keeps this much of a result in the record. The rest is in a file beside it. */
export const RESULT_CHARS = 4000;

const approvalSchema = v.object({
  id: v.string(),
  grant: v.picklist(GRANTS),
  summary: v.string(),
  /** The command, or a diff. */
  detail: v.string(),
  asked: v.number(),
  approved: v.optional(v.boolean()),
});

export const runSchema = v.looseObject({
  id: v.string(),
  task: v.nullish(v.string(), ''),
  status: v.picklist(['pending', 'running', 'done', 'failed']),
  session_channel: v.nullish(v.string(), ''),
  session_chat_id: v.nullish(v.union([v.string(), v.pipe(v.number(), v.transform(String))]), ''),
  created: v.nullish(v.number(), 0),
  when: v.nullish(v.string(), ''),
  updated: v.nullish(v.number()),
  started: v.nullish(v.number()),
  finished: v.nullish(v.number()),
  exit_code: v.nullish(v.number()),
  result: v.nullish(v.string()),
  // The fields below are ours. Python Arka keeps them when it rewrites a record.
  outcome: v.optional(v.picklist(OUTCOMES)),
  error: v.optional(v.string()),
  /** Set when `result` is only the end of the result. */
  result_cut: v.optional(v.boolean()),
  pid: v.optional(v.number()),
  pid_start: v.optional(v.string()),
  attempt: v.optional(v.number()),
  /** What this attempt was asked, when it is not the first. */
  follow_up: v.optional(v.string()),
  /** The result that the run had before it had a log, when Python Arka ran it. */
  earlier_result: v.optional(v.string()),
  /** Where this attempt begins in the log. */
  log_start: v.optional(v.number()),
  cwd: v.optional(v.string()),
  engine: v.optional(v.string()),
  takes_messages: v.optional(v.boolean()),
  allow: v.optional(v.array(v.picklist(GRANTS))),
  routine_id: v.optional(v.string()),
  deadline: v.optional(v.number()),
  cancel_requested: v.optional(v.boolean()),
  approval: v.optional(approvalSchema),
  inbox: v.optional(v.array(v.string())),
  tokens: v.optional(v.number()),
  /** The store that holds the attached chat. Whoever mends the run may be set up with another. */
  sessions_dir: v.optional(v.string()),
  /** False from the end of an attached run until its chat has the result. */
  delivered: v.optional(v.boolean()),
});

export type Run = v.InferOutput<typeof runSchema>;
export type Approval = v.InferOutput<typeof approvalSchema>;

/** How an attempt ended. */
export type Ending = { outcome?: undefined } | { outcome: Outcome; error: string; exitCode: number };

export const LOST: Ending = {
  outcome: 'lost',
  error: 'its worker ended without reporting a result',
  exitCode: EXIT_CODES.lost,
};
export const CANCELLED: Ending = { outcome: 'cancelled', error: 'it was cancelled', exitCode: EXIT_CODES.cancelled };

export function isActive(run: Run): boolean {
  return run.status === 'pending' || run.status === 'running';
}

const activeIn = new WeakMap<readonly Run[], Run[]>();

/** Every frame of the dashboard asks, so the answer is kept with the list, which must not change. */
export function activeRuns(runs: readonly Run[]): readonly Run[] {
  const active = activeIn.get(runs) ?? runs.filter(isActive);
  activeIn.set(runs, active);
  return active;
}

/** The word that lists show: a failure's outcome stands in for its status. */
export function runState(run: Run): Run['status'] | Outcome {
  return (run.status === 'failed' && run.outcome) || run.status;
}

export function attemptOf(run: Run): number {
  return run.attempt ?? 1;
}

export function attachedChat(run: Run): Chat | undefined {
  return run.session_channel ? chatOf(run.session_channel, run.session_chat_id) : undefined;
}

export function pendingApproval(run: Run): Approval | undefined {
  return isActive(run) && run.approval?.approved === undefined ? run.approval : undefined;
}

/** The clock stands still while a run waits for an approval. */
export function secondsLeft(run: Run, now: number): number | undefined {
  return isActive(run) && run.deadline !== undefined ? run.deadline - (run.approval?.asked ?? now) : undefined;
}

export function ended(run: Run, ending: Ending): Run {
  const settled = { ...run, approval: undefined, cancel_requested: undefined };
  if (!ending.outcome) return { ...settled, status: 'done', exit_code: 0 };
  return { ...settled, status: 'failed', outcome: ending.outcome, error: ending.error, exit_code: ending.exitCode };
}

/** A run in Python Arka's list shape, which the background report and MCP share. */
export function runRow(run: Run): Pick<Run, 'id' | 'status' | 'task' | 'when' | 'exit_code' | 'outcome'> {
  const { id, status, task, when, outcome } = run;
  return { id, status, task, when, exit_code: run.exit_code ?? null, outcome };
}
