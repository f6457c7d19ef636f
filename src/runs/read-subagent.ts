import { readFileSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import { ifPresent } from '../base/files/files.ts';
import type { Loaded } from '../base/files/json-file.ts';
import { Refusal } from '../base/refusal.ts';
import { observeRun, runIdsIn, runPath } from './record/run-store.ts';
import type { Run } from './run.ts';

const SHORTEST_PREFIX = 4;

/** A run as readers should show it: one whose worker is dead reads as lost. Writes nothing. */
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

/** Accepts a full id, or a prefix as the dashboard shows it. */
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

/** Like `lookAtRun`, but takes an id's prefix, and refuses a missing or damaged run. */
export function readSubagent(context: Context, id: string): Run {
  const { value, damage } = lookAtRun(context, resolveRunId(context, id));
  if (damage) throw damageRefusal(damage);
  if (!value) throw unknownRun(id);
  return value;
}

/** The whole result. The record holds only the end of a long one. */
export function readResult({ settings }: Context, run: Run): string {
  const path = runPath(settings.paths.subagents, run.id, 'result');
  const whole = run.result_cut ? ifPresent(() => readFileSync(path, 'utf8')) : undefined;
  return whole ?? run.result ?? '';
}

const REPORT_FIELDS = ['exit_code', 'when', 'started', 'finished', 'session_channel', 'session_chat_id'] as const;

/** Python Arka's `resume` shape, with the whole result. */
export function resultReport(context: Context, run: Run): Record<string, unknown> {
  const { id, status, task, outcome, error } = run;
  const result = typeof run.result === 'string' ? readResult(context, run) : null;
  const rest = Object.fromEntries(REPORT_FIELDS.map((field) => [field, run[field] ?? null]));
  return { id, status, task, result, ...rest, outcome, error };
}
