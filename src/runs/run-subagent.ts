import { chooseEngine } from '../agents/engines/choose-engine.ts';
import { exitCodeOf } from '../agents/engines/engine.ts';
import { runEngine } from '../agents/engines/run-engine.ts';
import type { Context } from '../base/context.ts';
import { EXIT_CODES } from '../base/exit-codes.ts';
import { LogWriter } from '../base/files/event-log.ts';
import { LIMITS, mebibytes } from '../base/limits.ts';
import { explain } from '../base/refusal.ts';
import { randomId } from '../base/text.ts';
import { waitUntil } from '../base/wait.ts';
import type { ApprovalRequest } from '../gates/approval.ts';
import { finishRun, jobOf } from './finish-run.ts';
import { mendRuns } from './mend-runs.ts';
import { attemptOf, CANCELLED, type Ending, type Run, secondsLeft } from './run.ts';
import type { LoggedEvent, RunEvent } from './run-events.ts';
import { runPrompt } from './run-prompt.ts';
import { readRunRecord, runPath, updateRun } from './run-store.ts';
import { settleRun } from './settle-run.ts';

/** The record is the worker's control channel: a cancel, a new deadline or an approval is seen this soon. */
const LOOK_MS = 50;

const failure = (error: unknown): Ending => ({
  outcome: 'error',
  error: explain(error).message,
  exitCode: exitCodeOf(error),
});

/** A worker's whole life: runs the attempt that the record gives this process, and stores and delivers its end. */
export async function runSubagent(context: Context, id: string, terminated: AbortSignal): Promise<void> {
  const { paths, subagents } = context.settings;
  const now = context.now();
  const run = await updateRun(paths.subagents, id, now, (stored) =>
    stored.status === 'pending' && stored.pid === process.pid
      ? { ...stored, status: 'running', started: now, deadline: stored.deadline ?? now + subagents.timeout }
      : undefined,
  );
  if (run?.status !== 'running' || run.pid !== process.pid) return;
  const ending = await new Attempt(context, run).work(terminated).catch(failure);
  await finishRun(context, run, ending);
  await settleRun(context, id);
  await mendRuns(context);
}

class Attempt {
  readonly #stop = new AbortController();
  readonly #folder: string;
  #log: LogWriter<LoggedEvent> | undefined;
  /** The first cause to stop the engine is the one recorded. */
  #cause: Ending | undefined;
  #record: Run;

  constructor(
    private readonly context: Context,
    run: Run,
  ) {
    this.#record = run;
    this.#folder = context.settings.paths.subagents;
  }

  async work(terminated: AbortSignal): Promise<Ending> {
    const { context } = this;
    const run = this.#record;
    const engine = await chooseEngine(context.settings, 'subagent');
    const prompt = runPrompt(context, run);
    this.#log = new LogWriter(runPath(this.#folder, run.id, 'log'));
    const looking = setInterval(() => this.#look(terminated), LOOK_MS);
    try {
      this.#note({ type: 'start', attempt: attemptOf(run), engine: engine.label });
      if (run.follow_up !== undefined) this.#note({ type: 'message', text: run.follow_up });
      // A run that was cancelled while pending must not start its engine.
      this.#look(terminated);
      this.#stop.signal.throwIfAborted();
      await runEngine(context.settings, engine, {
        ...prompt,
        cwd: run.cwd ?? context.cwd(),
        job: jobOf(run),
        signal: this.#stop.signal,
        emit: (event) => this.#note(event),
        tools: { allow: run.allow ?? [], approve: (request) => this.#approve(request) },
        takeMessages: () => this.#takeMessages(),
      });
      return this.#cause ?? {};
    } catch (error) {
      return this.#cause ?? failure(error);
    } finally {
      clearInterval(looking);
      this.#log.close();
      this.#log = undefined;
    }
  }

  #end(cause: Ending): void {
    this.#cause ??= cause;
    this.#stop.abort();
  }

  #note(event: RunEvent): void {
    if (!this.#log) return;
    try {
      if (this.#log.size > LIMITS.runLogBytes) throw new Error(`its output passed ${mebibytes(LIMITS.runLogBytes)}`);
      this.#log.append({ ...event, ts: this.context.now() });
    } catch (error) {
      this.#end(failure(error));
    }
  }

  #look(terminated: AbortSignal): void {
    // Should the record be damaged or gone, the last good one still holds the deadline.
    this.#record = readRunRecord(this.#folder, this.#record.id).value ?? this.#record;
    const { cancel_requested, started, deadline } = this.#record;
    if (cancel_requested || terminated.aborted) this.#end(CANCELLED);
    if ((secondsLeft(this.#record, this.context.now()) ?? 1) > 0) return;
    const allowed = Number(((deadline ?? 0) - (started ?? 0)).toFixed(1));
    this.#end({ outcome: 'timed_out', error: `it timed out after ${allowed} s`, exitCode: EXIT_CODES.timed_out });
  }

  async #change(change: (run: Run) => Run): Promise<void> {
    this.#record = (await updateRun(this.#folder, this.#record.id, this.context.now(), change)) ?? this.#record;
  }

  /** The engine asks for one approval at a time. */
  async #approve(request: ApprovalRequest): Promise<boolean> {
    const asked = this.context.now();
    this.#note({ type: 'approval', state: 'asked', ...request });
    await this.#change((run) => ({ ...run, approval: { ...request, id: randomId(), asked } }));
    const answered = (): boolean => this.#stop.signal.aborted || this.#record.approval?.approved !== undefined;
    await waitUntil(answered, Number.POSITIVE_INFINITY, LOOK_MS);
    this.#stop.signal.throwIfAborted();
    const approved = this.#record.approval?.approved === true;
    const waited = this.context.now() - asked;
    await this.#change((run) => ({ ...run, approval: undefined, deadline: (run.deadline ?? asked) + waited }));
    this.#note({ type: 'approval', state: approved ? 'approved' : 'denied', ...request, detail: '' });
    return approved;
  }

  async #takeMessages(): Promise<string[]> {
    let messages: string[] = [];
    if (!readRunRecord(this.#folder, this.#record.id).value?.inbox?.length) return messages;
    await this.#change((run) => {
      messages = run.inbox ?? [];
      return { ...run, inbox: undefined };
    });
    for (const text of messages) this.#note({ type: 'message', text });
    return messages;
  }
}
