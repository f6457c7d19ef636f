import type { Context } from '../base/context.ts';
import { sleep } from '../base/wait.ts';
import { mendRuns } from './ending/mend-runs.ts';
import { readSettledSubagent } from './ending/settle-run.ts';
import { readSubagent } from './read-subagent.ts';
import type { LoggedEvent } from './record/run-events.ts';
import { readRunLog, readRunLogSlice } from './record/run-log.ts';
import { logPath } from './record/run-store.ts';
import { isActive, type Run } from './run.ts';

const FIRST_POLL_MS = 5;
const SLOWEST_POLL_MS = 50;
/** If the runs ahead of a queued one are killed, its follower may be the only process left to start it. */
const POLLS_PER_MEND = 20;

export function readEvents(context: Context, run: Run): Iterable<LoggedEvent> {
  return readRunLog(logPath(context, run.id));
}

export interface Follower {
  /** Gets the log from its start, then each new event. */
  onEvents?(events: LoggedEvent[]): void;
  /** Gets the record at each poll while the run is live. */
  onLook?(run: Run): void;
  /** Stops following. The run goes on. */
  signal?: { readonly aborted: boolean };
}

/** Waits until the run has ended and its result is posted. If the follower aborts, returns the run as it is. */
export async function followSubagent(context: Context, id: string, follower: Follower = {}): Promise<Run> {
  const wholeId = readSubagent(context, id).id;
  const log = logPath(context, wholeId);
  let position = 0;
  const drain = (): void => {
    while (follower.onEvents && !follower.signal?.aborted) {
      const { entries, end } = readRunLogSlice(log, position);
      if (end === position) return;
      position = end;
      follower.onEvents(entries);
    }
  };
  for (let polls = 0; ; polls++) {
    const run = readSubagent(context, wholeId);
    if (!isActive(run)) break;
    drain();
    if (follower.signal?.aborted) return run;
    follower.onLook?.(run);
    if (run.phase === 'queued' && polls % POLLS_PER_MEND === POLLS_PER_MEND - 1) await mendRuns(context);
    await sleep(Math.min(SLOWEST_POLL_MS, FIRST_POLL_MS + polls / 4));
  }
  const run = await readSettledSubagent(context, wholeId);
  drain();
  if (run.outcome === 'lost') await mendRuns(context);
  return run;
}
