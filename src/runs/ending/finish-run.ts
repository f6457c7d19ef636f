import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { LogWriter } from '../../base/files/event-log.ts';
import { endRecordedJob } from '../../base/processes/job-record.ts';
import { lastChars } from '../../base/text.ts';
import { recordActivity } from '../../heartbeat/record-activity.ts';
import { type LoggedEvent, resultOf } from '../record/run-events.ts';
import { readRunLog } from '../record/run-log.ts';
import { RESULT_CHARS } from '../record/run-record.ts';
import { changesFolder, loggedEnding, runPath, updateRun } from '../record/run-store.ts';
import { attachedChat, type Ending, ended, isActive, jobOf, type Run } from '../run.ts';

function* countingTokens(events: Iterable<LoggedEvent>, add: (tokens: number) => void): Generator<LoggedEvent> {
  for (const event of events) {
    if (event.type === 'usage') add(event.input + event.output);
    yield event;
  }
}

function logEnd(path: string, event: LoggedEvent): void {
  try {
    const log = new LogWriter<LoggedEvent>(path);
    log.append(event);
    log.close();
  } catch {
    // The record says the same, and matters more.
  }
}

/**
 * Records how an attempt ended, with its result taken from the log, so that a worker and whoever finds it dead
 * arrive at the same. A failed attempt leaves no process behind. False if the attempt had already ended, or has been
 * given a worker since `run` was read.
 */
export async function finishRun(context: Context, run: Run, ending: Ending): Promise<boolean> {
  // What a plain program that succeeded has left running is its own affair.
  const leavesNothing = ending.outcome || run.agent?.engine.kind === 'model';
  if (leavesNothing && run.attempt.worker) await endRecordedJob(context, jobOf(run));
  const { paths, sessions } = context.settings;
  const log = runPath(paths.subagents, run.id, 'log');
  let tokens = 0;
  const events = countingTokens(readRunLog(log, run.attempt.log_start), (used) => {
    tokens += used;
  });
  const whole = resultOf(events, !ending.outcome);
  const result = lastChars(whole, RESULT_CHARS);
  const counted =
    run.attempt.worker && existsSync(changesFolder(paths.subagents, run.id))
      ? { changes: await (await import('../isolation/count-changes.ts')).countChanges(context, run) }
      : {};
  const now = context.now();
  let first = false;
  await updateRun(paths.subagents, run.id, now, (stored, lock) => {
    first = isActive(stored) && jobOf(stored) === jobOf(run) && stored.attempt.worker?.pid === run.attempt.worker?.pid;
    if (!first) return undefined;
    const cut = result.length < whole.length;
    if (cut) lock.write(runPath(paths.subagents, run.id, 'result'), whole);
    if (!loggedEnding(paths.subagents, stored)) logEnd(log, { type: 'end', ...ending, ts: now });
    const isDue = (stored.attempt.sessions_dir || sessions.enabled) && attachedChat(stored);
    const facts = { finished: now, result, result_cut: cut || undefined, posted: isDue ? false : undefined };
    return { ...ended(stored, ending, facts), ...counted, tokens: (stored.tokens ?? 0) + tokens || undefined };
  });
  if (first) await recordActivity(context, ending.outcome ? 'subagent.failed' : 'subagent.done', 'subagent');
  return first;
}
