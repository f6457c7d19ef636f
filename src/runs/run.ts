import type * as v from 'valibot';
import { EXIT_CODES } from '../base/exit-codes.ts';
import type { ProcessIdentity } from '../base/processes/process-identity.ts';
import { type Chat, chatIdentity, chatOf } from '../chats/chat.ts';
import type {
  approvalSchema,
  attemptFields,
  changesSchema,
  OUTCOMES,
  pauseSchema,
  runFields,
} from './record/run-record.ts';

// A run is one sub-agent. Each time that it is resumed, it makes a new attempt under the same id.
//
//   queued → starting → running ⇄ waiting, and from any of them → ended

export type Outcome = (typeof OUTCOMES)[number];
export type Changes = v.InferOutput<typeof changesSchema>;
export type Approval = v.InferOutput<typeof approvalSchema>;

export type Attempt = v.InferOutput<typeof attemptFields> & {
  number: number;
  /** The process that it was given when it left the queue. */
  worker?: ProcessIdentity;
};

/** Why a run is waiting. Meanwhile its timeout is paused, and its slot is free for another run. */
export type Wait = { on: 'approval'; since: number; approval: Approval } | v.InferOutput<typeof pauseSchema>;

interface AtWork {
  status: 'running';
  started: number;
  /** When its time will be up, as its worker last worked it out. */
  deadline: number;
  cancel_requested?: boolean;
}

interface Over {
  phase: 'ended';
  started?: number;
  /** Absent when a reader has found the run lost, and no writer has recorded that yet. */
  finished?: number;
  exit_code?: number;
  result?: string;
  /** Set when `result` is only the end of the result. */
  result_cut?: boolean;
  /** False from the end of an attached run until its chat has the result. */
  posted?: boolean;
}

/** `status` is Python Arka's word for the phase. */
type Phases =
  /** It has no process. `held` says why it will not start until a person acts. */
  | { phase: 'queued'; status: 'pending'; held?: string }
  | { phase: 'starting'; status: 'pending'; cancel_requested?: boolean }
  | ({ phase: 'running' } & AtWork)
  | ({ phase: 'waiting'; wait: Wait } & AtWork)
  /** Python Arka started it, and it is presumed to be running. */
  | { phase: 'python'; status: 'pending' | 'running'; started?: number }
  | ({ status: 'done' } & Over)
  | ({ status: 'failed'; outcome?: Outcome; error?: string } & Over);

/**
 * Adds the other members' fields to each member of a union as `?: undefined`, so they can be read without narrowing.
 */
type Exclusive<Each, All = Each> = Each extends unknown
  ? Each & { [Field in Exclude<All extends unknown ? keyof All : never, keyof Each>]?: undefined }
  : never;

export type Phase = Exclusive<Phases>;
export type Run = v.InferOutput<typeof runFields> & { attempt: Attempt } & Phase;

/** The run without the fields of its phase. */
function lastingPart(run: Run): Omit<Run, keyof Phase> {
  const { phase, status, held, started, deadline, cancel_requested, wait, ...rest } = run;
  const { finished, exit_code, outcome, error, result, result_cut, posted, ...lasting } = rest;
  return lasting;
}

/** Every change of phase goes through here, so that no field of the previous phase is left behind. */
export function inPhase(run: Run, phase: Phase): Run {
  return { ...lastingPart(run), ...phase };
}

export function withAttempt(run: Run, change: Partial<Attempt>): Run {
  return { ...run, attempt: { ...run.attempt, ...change } };
}

/** How an attempt ended. */
export type Ending = { outcome?: undefined } | { outcome: Outcome; error: string; exitCode: number };

export const LOST: Ending = {
  outcome: 'lost',
  error: 'its worker ended without reporting a result',
  exitCode: EXIT_CODES.lost,
};
export const CANCELLED: Ending = { outcome: 'cancelled', error: 'it was cancelled', exitCode: EXIT_CODES.cancelled };

export function ended(run: Run, ending: Ending, facts: Omit<Over, 'phase'> = {}): Run {
  const over = { phase: 'ended', started: run.started, ...facts } as const;
  if (!ending.outcome) return inPhase(run, { ...over, status: 'done', exit_code: 0 });
  const { outcome, error, exitCode } = ending;
  return inPhase(run, { ...over, status: 'failed', outcome, error, exit_code: exitCode });
}

export function isActive(run: Run): boolean {
  return run.phase !== 'ended';
}

/** Whether it counts against SUBAGENT_MAX. */
export function isWorking({ phase }: Run): boolean {
  return phase === 'starting' || phase === 'running' || phase === 'python';
}

/** Whether Python Arka made its latest attempt. */
export function isPythons({ attempt }: Pick<Run, 'attempt'>): boolean {
  return attempt.admitted === undefined && attempt.worker === undefined;
}

const activeIn = new WeakMap<readonly Run[], Run[]>();

/** Memoised, as every dashboard frame calls it. `runs` must never be mutated. */
export function activeRuns(runs: readonly Run[]): readonly Run[] {
  const active = activeIn.get(runs) ?? runs.filter(isActive);
  activeIn.set(runs, active);
  return active;
}

export function countWorking(runs: readonly Run[]): number {
  return activeRuns(runs).filter(isWorking).length;
}

/** The word that lists show: a failure's outcome, or a place in the queue, stands in for its status. */
export function shownState(run: Run): Run['status'] | Outcome | 'queued' | 'held' {
  if (run.phase === 'queued') return run.held ? 'held' : 'queued';
  return run.outcome ?? run.status;
}

/** The job name that marks the processes of its current attempt. */
export function jobOf(run: Run): string {
  return `${run.id}-${run.attempt.number}`;
}

export function attachedChat(run: Run): Chat | undefined {
  return run.session_channel ? chatOf(run.session_channel, run.session_chat_id) : undefined;
}

export function isAttachedTo(run: Run, chat: Chat): boolean {
  const attached = attachedChat(run);
  return attached !== undefined && chatIdentity(attached) === chatIdentity(chat);
}

export function pendingApproval({ wait }: Run): Approval | undefined {
  return wait?.on === 'approval' && wait.approval.approved === undefined ? wait.approval : undefined;
}

/** Whether it is waiting for the person to raise its budget. */
export function isAtBudget({ wait, budget = 0 }: Run): boolean {
  return wait?.on === 'budget' && wait.spent >= budget;
}

/** Undefined until the run starts. The time does not run down while it waits. */
export function secondsLeft({ deadline, wait }: Run, now: number): number | undefined {
  return deadline === undefined ? undefined : deadline - (wait?.since ?? now);
}

/** The changes that an isolated run has left for the person to apply or discard. */
export function unreviewedChanges(run: Run): Changes | undefined {
  return run.isolation && !isActive(run) && run.changes?.review === 'pending' ? run.changes : undefined;
}

export function changesLabel({ added, removed }: Pick<Changes, 'added' | 'removed'>): string {
  return `+${added} −${removed}`;
}

export type ListedRun = Pick<Run, 'id' | 'status' | 'task' | 'when' | 'outcome'> & { exit_code?: number | null };

/** A run in Python Arka's list shape, which the background report and MCP share. */
export function runRow({ id, status, task, when, exit_code, outcome }: ListedRun): ListedRun {
  return { id, status, task, when, exit_code: exit_code ?? null, outcome };
}
