import type { Context } from '../base/context.ts';
import { sleep } from '../base/wait.ts';
import { mendRuns } from './ending/mend-runs.ts';
import { readSettledSubagent } from './read-settled.ts';
import { readSubagent } from './read-subagent.ts';
import type { LoggedEvent } from './record/run-events.ts';
import { readRunLog, readRunLogSlice } from './record/run-log.ts';
import { runPath } from './record/run-store.ts';
import { isActive, type Run } from './run.ts';

const FIRST_LOOK_MS = 5;
const SLOWEST_LOOK_MS = 50;
/** The runs ahead of a queued one may be killed, and then its follower may be the only process left to start it. */
const LOOKS_TO_MEND = 20;

export function readEvents(context: Context, run: Run): Iterable<LoggedEvent> {
  return readRunLog(runPath(context.settings.paths.subagents, run.id, 'log'));
}

export interface Follower {
  /** Gets the log from its start, then each new event. */
  onEvents?(events: LoggedEvent[]): void;
  /** Gets the record at each look while the run is live. */
  onLook?(run: Run): void;
  /** Stops following. The run goes on. */
  signal?: { readonly aborted: boolean };
}

/** Gives the run once it has ended and its chat has the result, or as it stands when the follower gives up. */
export async function followSubagent(context: Context, id: string, follower: Follower = {}): Promise<Run> {
  const wholeId = readSubagent(context, id).id;
  const log = runPath(context.settings.paths.subagents, wholeId, 'log');
  let position = 0;
  const drain = (): void => {
    while (follower.onEvents && !follower.signal?.aborted) {
      const { entries, end } = readRunLogSlice(log, position);
      if (end === position) return;
      position = end;
      follower.onEvents(entries);
    }
  };
  for (let looks = 0; ; looks++) {
    const run = readSubagent(context, wholeId);
    if (!isActive(run)) break;
    drain();
    if (follower.signal?.aborted) return run;
    follower.onLook?.(run);
    if (run.phase === 'queued' && looks % LOOKS_TO_MEND === LOOKS_TO_MEND - 1) await mendRuns(context);
    await sleep(Math.min(SLOWEST_LOOK_MS, FIRST_LOOK_MS + looks / 4));
  }
  const run = await readSettledSubagent(context, wholeId);
  drain();
  if (run.outcome === 'lost') await mendRuns(context);
  return run;
}
