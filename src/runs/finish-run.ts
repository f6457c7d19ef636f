import type { Context } from '../base/context.ts';
import { LogWriter, readLog } from '../base/files/event-log.ts';
import { endJob } from '../base/processes/process-tree.ts';
import { lastChars } from '../base/text.ts';
import { recordActivity } from '../heartbeat/record-activity.ts';
import { attachedChat, attemptOf, type Ending, ended, isActive, RESULT_CHARS, type Run } from './run.ts';
import { type LoggedEvent, resultOf } from './run-events.ts';
import { loggedEnding, runPath, updateRun } from './run-store.ts';

export function jobOf(run: Run): string {
  return `${run.id}-${attemptOf(run)}`;
}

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
 * arrive at the same. Only the first call for an attempt counts. A failed attempt leaves no process behind.
 */
export async function finishRun(context: Context, run: Run, ending: Ending): Promise<void> {
  if (ending.outcome) await endJob(jobOf(run));
  const { paths, sessions } = context.settings;
  const log = runPath(paths.subagents, run.id, 'log');
  let tokens = 0;
  const events = countingTokens(readLog(log, run.log_start), (used) => {
    tokens += used;
  });
  const whole = resultOf(events, !ending.outcome);
  const result = lastChars(whole, RESULT_CHARS);
  const now = context.now();
  let first = false;
  await updateRun(paths.subagents, run.id, now, (stored, lock) => {
    first = isActive(stored) && attemptOf(stored) === attemptOf(run);
    if (!first) return undefined;
    const cut = result.length < whole.length;
    if (cut) lock.write(runPath(paths.subagents, run.id, 'result'), whole);
    if (!loggedEnding(paths.subagents, stored)) logEnd(log, { type: 'end', ...ending, ts: now });
    return {
      ...ended(stored, ending),
      finished: now,
      result,
      result_cut: cut || undefined,
      tokens: (stored.tokens ?? 0) + tokens || undefined,
      delivered: (stored.sessions_dir || sessions.enabled) && attachedChat(stored) ? false : undefined,
    };
  });
  if (first) await recordActivity(context, ending.outcome ? 'subagent.failed' : 'subagent.done', 'subagent');
}
