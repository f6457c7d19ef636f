import { type Figures, figuresOf } from '../../agents/usage/report.ts';
import type { Context } from '../../base/context.ts';
import { recordOf } from '../record/convert-record.ts';
import type { RunRecord } from '../record/run-record.ts';
import { runUsage } from '../record/run-usage.ts';
import type { Run } from '../run.ts';
import { type ListedRun, runRow } from '../run.ts';
import { checkDependencies } from './dependencies.ts';
import { queuePlaces } from './open-runs.ts';

export interface QueueStanding {
  /** From 1. */
  place?: number;
  /** The runs that it is to start after, and that have not ended. */
  waits_for?: string[];
  held?: string;
}

/** Gives a function that says where a run stands in the queue, if it is in it. The queue is read once. */
export function queueStandings(context: Context): (run: Run) => QueueStanding | undefined {
  let places: Map<string, number> | undefined;
  return (run) => {
    if (run.phase !== 'queued') return undefined;
    places ??= queuePlaces(context.settings.paths.subagents);
    const { open } = checkDependencies(context, run.after);
    return { place: places.get(run.id), waits_for: open.length > 0 ? open : undefined, held: run.held };
  };
}

/** A run as commands and MCP give it: its record, where it stands in the queue, and what it has cost. */
export function runReport(context: Context, run: Run): RunRecord & { usage?: Figures } {
  const used = run.started ? runUsage(context, run.id) : undefined;
  return { ...recordOf(run), ...queueStandings(context)(run), usage: used && figuresOf(used) };
}

/** Runs as commands and MCP list them. */
export function runRows(context: Context, runs: Run[]): (ListedRun & QueueStanding & Pick<Run, 'changes'>)[] {
  const standingOf = queueStandings(context);
  return runs.map((run) => ({ ...runRow(run), ...standingOf(run), changes: run.changes }));
}
