import type { Context } from '../base/context.ts';
import { type QueueStanding, queueStandings } from './queue/queue-standing.ts';
import { type ListedRun, type Run, runRow } from './run.ts';

/** Runs as commands and MCP list them. */
export function runRows(context: Context, runs: Run[]): (ListedRun & QueueStanding & Pick<Run, 'changes'>)[] {
  const standingOf = queueStandings(context);
  return runs.map((run) => ({ ...runRow(run), ...standingOf(run), changes: run.changes }));
}
