import type { Context } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import type { Loaded } from '../base/files/json-file.ts';
import { Refusal } from '../base/refusal.ts';
import { observeRun, runIdsIn, wholeResult } from './record/run-store.ts';
import type { Run } from './run.ts';

const SHORTEST_PREFIX = 4;

export function lookAtRun(context: Context, id: string): Loaded<Run> {
  const { paths, subagents } = context.settings;
  return observeRun(paths.subagents, id, subagents.timeout, context.now());
}

export function unknownRun(id: string): Refusal {
  return new Refusal('not_found', `No sub-agent ${id}.`);
}

export function unendedRun({ id, phase }: Run, hint: string): Refusal {
  return new Refusal('conflict', `sub-agent ${id} is still ${phase === 'queued' ? 'queued' : 'running'}`, hint);
}

export function unpostedRun(id: string): Refusal {
  return new Refusal('conflict', `the result of ${id} has not reached its chat yet`, 'Run `arka doctor` to see why.');
}

/** Takes a whole id, or the start of one, as the dashboard shows it. */
export function resolveRunId(context: Context, given: string): string {
  const id = given.trim().toLowerCase();
  if (/^[0-9a-f]{10}$/.test(id)) return id;
  const ids = runIdsIn(context.settings.paths.subagents);
  if (ids.includes(given)) return given;
  const matches = id.length < SHORTEST_PREFIX ? [] : ids.filter((each) => each.startsWith(id));
  if (matches.length > 1)
    throw new Refusal('conflict', `${given} starts several ids`, `Use one of ${matches.join(', ')}.`);
  if (!matches[0]) throw unknownRun(given);
  return matches[0];
}

/** A run as it truly stands. Writes nothing. */
export function readSubagent(context: Context, id: string): Run {
  const { value, damage } = lookAtRun(context, resolveRunId(context, id));
  if (damage) throw damageRefusal(damage);
  if (!value) throw unknownRun(id);
  return value;
}

/** All of it, where the record holds only the end. */
export function readResult(context: Context, run: Run): string {
  return wholeResult(context.settings.paths.subagents, run);
}

const REPORT_FIELDS = ['exit_code', 'when', 'started', 'finished', 'session_channel', 'session_chat_id'] as const;

/** Python Arka's `resume` shape, with the whole result. */
export function resultReport(context: Context, run: Run): Record<string, unknown> {
  const { id, status, task, outcome, error } = run;
  const result = typeof run.result === 'string' ? readResult(context, run) : null;
  const rest = Object.fromEntries(REPORT_FIELDS.map((field) => [field, run[field] ?? null]));
  return { id, status, task, result, ...rest, outcome, error };
}
