import { exitCodeOf } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import type { Deadline } from '../../base/deadline.ts';
import { LogWriter } from '../../base/files/event-log.ts';
import { LIMITS } from '../../base/limits.ts';
import { explain } from '../../base/refusal.ts';
import type { LoggedEvent, RunEvent } from '../record/run-events.ts';
import { readRunRecord, runPath, updateRun } from '../record/run-store.ts';
import { CANCELLED, type Ending, type Run, withAttempt } from '../run.ts';

/** The record is the worker's control channel: a cancel, more time or an approval is seen this soon. */
export const LOOK_MS = 50;
/** A deadline on record that is further than this from the worker's own clock is put right. */
const DRIFT_SECONDS = 2;

export function failure(error: unknown): Ending {
  return { outcome: 'error', error: explain(error).message, exitCode: exitCodeOf(error) };
}

/** An attempt as its worker has it: its record, its log and its clock. */
export class LiveAttempt {
  /** Why it was stopped, unless its time ran out. The first cause counts. */
  cause: Ending | undefined;
  /** The seconds that its clock has been given. */
  allowed: number;
  #log: LogWriter<LoggedEvent> | undefined;
  #correcting = false;
  readonly #looking: NodeJS.Timeout;

  constructor(
    readonly context: Context,
    /** The record as it was last read. */
    public run: Run,
    readonly clock: Deadline,
    private readonly terminated: AbortSignal,
  ) {
    this.allowed = run.attempt.timeout ?? context.settings.subagents.timeout;
    this.#log = new LogWriter(runPath(context.settings.paths.subagents, run.id, 'log'), {
      bytes: LIMITS.runLogBytes,
      whenFull: 'refuse',
    });
    this.#looking = setInterval(() => this.look(), LOOK_MS);
  }

  close(): void {
    clearInterval(this.#looking);
    this.#log?.close();
    this.#log = undefined;
  }

  note(event: RunEvent): void {
    if (!this.#log) return;
    try {
      this.#log.append({ ...event, ts: this.context.now() });
    } catch (error) {
      this.#stop(failure(error));
    }
  }

  async change(change: (run: Run) => Run | undefined): Promise<void> {
    const { settings, now } = this.context;
    this.run = (await updateRun(settings.paths.subagents, this.run.id, now(), change)) ?? this.run;
  }

  look(): void {
    // Should the record be damaged or gone, the last good one stands.
    this.run = readRunRecord(this.context.settings.paths.subagents, this.run.id).value ?? this.run;
    if (this.run.cancel_requested || this.terminated.aborted) this.#stop(CANCELLED);
    const deadline = this.deadlineFor(this.run);
    if (this.run.phase !== 'running' || Math.abs(this.run.deadline - deadline) < DRIFT_SECONDS || this.#correcting)
      return;
    // The machine has slept, or its clock was set. That costs the run no time, but others show the deadline.
    this.#correcting = true;
    this.change((run) => (run.phase === 'running' ? { ...run, deadline: this.deadlineFor(run) } : undefined))
      .catch(() => {})
      .finally(() => {
        this.#correcting = false;
      });
  }

  /** Gives the clock any time that `run` has been extended by, and says when it will run out. */
  deadlineFor({ attempt: { timeout = this.allowed } }: Run): number {
    if (timeout > this.allowed) this.clock.extend(timeout - this.allowed);
    this.allowed = Math.max(timeout, this.allowed);
    return this.context.now() + this.clock.left();
  }

  /** Takes the messages that the person has sent since the last call. */
  async takeMessages(): Promise<string[]> {
    let messages: string[] = [];
    this.look();
    if (!this.run.attempt.inbox?.length) return messages;
    await this.change((run) => {
      messages = run.attempt.inbox ?? [];
      return withAttempt(run, { inbox: undefined });
    });
    for (const text of messages) this.note({ type: 'message', text });
    return messages;
  }

  #stop(cause: Ending): void {
    if (!this.clock.signal.aborted) this.cause = cause;
    this.clock.abort(new Error('it was stopped'));
  }
}
