import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { LogWriter } from '../../base/files/event-log.ts';
import { endRecordedJob } from '../../base/processes/job-record.ts';
import { lastChars } from '../../base/text.ts';
import { recordActivity } from '../../heartbeat/record-activity.ts';
import { type LoggedEvent, resultOf } from '../record/run-events.ts';
import { readRunLog } from '../record/run-log.ts';
import { RESULT_CHARS } from '../record/run-record.ts';
import { changesFolder, loggedEnding, logPath, runPath, updateRun } from '../record/run-store.ts';
import { attachedChat, type Ending, ended, isActive, jobOf, type Run } from '../run.ts';

/** The attempt's result and its tokens, in one pass, as the log may be large. */
function readAttempt(context: Context, run: Run, ending: Ending): { whole: string; tokens: number } {
  let tokens = 0;
  function* events(): Generator<LoggedEvent> {
    for (const event of readRunLog(logPath(context, run.id), run.attempt.log_start)) {
      if (event.type === 'usage') tokens += event.input + event.output;
      yield event;
    }
  }
  const whole = resultOf(events(), !ending.outcome);
  return { whole, tokens };
}

function logEnd(path: string, event: LoggedEvent): void {
  try {
    const log = new LogWriter<LoggedEvent>(path);
    log.append(event);
    log.close();
  } catch {
    // A full disk or a damaged log must not keep the record from being written.
  }
}

/**
 * Records how an attempt ended. The result comes from the log, so a worker and a process that finds it dead record the
 * same. Returns false if the attempt had already ended, or has been given a worker since `run` was read.
 */
export async function finishRun(context: Context, run: Run, ending: Ending): Promise<boolean> {
  // Only a program that succeeded may leave processes running, such as a server that it was asked to start.
  const leavesNothing = ending.outcome || run.agent?.engine.kind === 'model';
  if (leavesNothing && run.attempt.worker) await endRecordedJob(context, jobOf(run));
  const { paths, sessions } = context.settings;
  const { whole, tokens } = readAttempt(context, run, ending);
  const result = lastChars(whole, RESULT_CHARS);
  const counted =
    run.attempt.worker && existsSync(changesFolder(paths.subagents, run.id))
      ? { changes: await (await import('../isolation/count-changes.ts')).countChanges(context, run) }
      : {};
  const now = context.now();
  let isRecorded = false;
  await updateRun(context, run.id, (stored, lock) => {
    isRecorded =
      isActive(stored) && jobOf(stored) === jobOf(run) && stored.attempt.worker?.pid === run.attempt.worker?.pid;
    if (!isRecorded) return undefined;
    const cut = result.length < whole.length;
    if (cut) lock.write(runPath(paths.subagents, run.id, 'result'), whole);
    if (!loggedEnding(paths.subagents, stored)) logEnd(logPath(context, run.id), { type: 'end', ...ending, ts: now });
    const isDue = (stored.attempt.sessions_dir || sessions.enabled) && attachedChat(stored);
    const facts = { finished: now, result, result_cut: cut || undefined, posted: isDue ? false : undefined };
    return { ...ended(stored, ending, facts), ...counted, tokens: (stored.tokens ?? 0) + tokens || undefined };
  });
  if (isRecorded) await recordActivity(context, ending.outcome ? 'subagent.failed' : 'subagent.done', 'subagent');
  return isRecorded;
}
