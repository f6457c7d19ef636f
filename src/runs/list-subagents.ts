import { type Context, withSubagents } from '../base/context.ts';
import { namesIn } from '../base/files/files.ts';
import { type Listing, modifiedAt, newestFirst } from '../base/files/newest-first.ts';
import { readClaims } from './queue/open-runs.ts';
import { lookAtRun } from './read-subagent.ts';
import { runIdOf } from './record/run-store.ts';
import { isActive, type Run } from './run.ts';

export function listSubagents(context: Context, limit: number = Number.POSITIVE_INFINITY): Listing<Run> {
  const order = { field: 'created', timeOf: (run: Run): number => run.created };
  const { paths } = withSubagents(context).settings;
  return newestFirst(paths.subagents, limit, order, (file) => lookAtRun(context, runIdOf(file)));
}

/** The runs that have not ended, newest first: those in `.open-runs`, and any of `files` that was written lately. */
function activeAmong(context: Context, files: string[], except?: Set<string>): Run[] {
  const { paths, subagents } = context.settings;
  const oldest = context.now() - subagents.timeout - 1;
  const recent = files.filter((name) => modifiedAt(`${paths.subagents}/${name}`) >= oldest).map(runIdOf);
  const ids = new Set([...recent, ...readClaims(paths.subagents).map(({ id }) => id)]);
  const runs = [...ids].flatMap((id) => (!except?.has(id) && lookAtRun(context, id).value) || []);
  return runs.filter(isActive).sort((a, b) => b.created - a.created);
}

/** It looks at every record's mtime, and so also finds Python Arka's runs, and ours if `.open-runs` is lost. */
export function activeSubagents(context: Context, except?: Set<string>): Run[] {
  return activeAmong(context, namesIn(context.settings.paths.subagents, '.json'), except);
}

/** For a status line. It trusts `.open-runs` for our runs, which have a log, and looks only at the other records. */
export function countSubagents(context: Context): { running: number; total: number } {
  const names = new Set(namesIn(context.settings.paths.subagents));
  const files = [...names].filter((name) => name.endsWith('.json'));
  const withoutLog = files.filter((file) => !names.has(`${runIdOf(file)}.log`));
  const running = activeAmong(context, withoutLog).filter(({ status }) => status === 'running');
  return { running: running.length, total: files.length };
}

export interface SubagentSummary {
  enabled: boolean;
  root: string;
  max_concurrent: number;
  running: number;
  /** Present when any run is in the queue. */
  queued?: number;
  total: number;
  by_status: Record<string, number>;
  /** Present when any failure has a known outcome. */
  by_outcome?: Record<string, number>;
}

function tally(words: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const word of words) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

export function summarizeRuns(
  { items, total }: Listing<Pick<Run, 'status' | 'outcome'>>,
  store: Pick<SubagentSummary, 'enabled' | 'root' | 'max_concurrent'>,
): SubagentSummary {
  const by_status = tally(items.map((run) => run.status));
  const outcomes = items.flatMap((run) => (run.status === 'failed' && run.outcome) || []);
  const by_outcome = outcomes.length > 0 ? tally(outcomes) : undefined;
  return { ...store, running: by_status.running ?? 0, total, by_status, by_outcome };
}

export function subagentSummary(context: Context, listing: Listing<Run> = listSubagents(context)): SubagentSummary {
  const { paths, subagents } = context.settings;
  const store = { enabled: subagents.enabled, root: paths.subagents, max_concurrent: subagents.max };
  const queued = listing.items.filter(({ phase }) => phase === 'queued').length;
  return { ...summarizeRuns(listing, store), queued: queued || undefined };
}
