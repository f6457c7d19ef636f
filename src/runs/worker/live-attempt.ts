import { exitCodeOf } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import type { Deadline } from '../../base/deadline.ts';
import { LogWriter } from '../../base/files/event-log.ts';
import { LIMITS } from '../../base/limits.ts';
import { explain } from '../../base/refusal.ts';
import type { LoggedEvent, RunEvent } from '../record/run-events.ts';
import { logPath, storedRun, updateRun } from '../record/run-store.ts';
import { CANCELLED, type Ending, type Run, withAttempt } from '../run.ts';

/** The worker polls its record this often for a cancel, an extension or an approval. */
export const POLL_MS = 50;
/** The recorded deadline is corrected once it is this far from the worker's own clock. */
const DRIFT_SECONDS = 2;

export function failure(error: unknown): Ending {
  return { outcome: 'error', error: explain(error).message, exitCode: exitCodeOf(error) };
}

/** An attempt as its worker has it: its record, its log and its clock. */
export class LiveAttempt {
  /** Why it was stopped, unless its time ran out. The first cause counts. */
  cause: Ending | undefined;
  /** Its timeout in seconds, extensions included. */
  allowed: number;
  #log: LogWriter<LoggedEvent> | undefined;
  #correcting = false;
  readonly #polling: NodeJS.Timeout;

  constructor(
    readonly context: Context,
    /** The record as it was last read. */
    public run: Run,
    readonly clock: Deadline,
    private readonly terminated: AbortSignal,
  ) {
    this.allowed = run.attempt.timeout ?? context.settings.subagents.timeout;
    this.#log = new LogWriter(logPath(context, run.id), {
      bytes: LIMITS.runLogBytes,
      whenFull: 'refuse',
    });
    this.#polling = setInterval(() => this.poll(), POLL_MS);
  }

  close(): void {
    clearInterval(this.#polling);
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
    this.run = (await updateRun(this.context, this.run.id, change)) ?? this.run;
  }

  poll(): void {
    // If the record is damaged or gone, keep the last good one.
    this.run = storedRun(this.context, this.run.id) ?? this.run;
    if (this.run.cancel_requested || this.terminated.aborted) this.#stop(CANCELLED);
    const deadline = this.deadlineFor(this.run);
    if (this.run.phase !== 'running' || Math.abs(this.run.deadline - deadline) < DRIFT_SECONDS || this.#correcting)
      return;
    // The machine slept or its clock was set. The run loses no time by that, but the deadline that others show is off.
    this.#correcting = true;
    this.change((run) => (run.phase === 'running' ? { ...run, deadline: this.deadlineFor(run) } : undefined))
      .catch(() => {})
      .finally(() => {
        this.#correcting = false;
      });
  }

  /** Applies any new extension to the clock, and returns when the time will be up. */
  deadlineFor({ attempt: { timeout = this.allowed } }: Run): number {
    if (timeout > this.allowed) this.clock.extend(timeout - this.allowed);
    this.allowed = Math.max(timeout, this.allowed);
    return this.context.now() + this.clock.left();
  }

  /** Takes the messages that the person has sent since the last call. */
  async takeMessages(): Promise<string[]> {
    let messages: string[] = [];
    this.poll();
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
