import * as v from 'valibot';
import { agentSchema } from '../../agents/agent.ts';

// A run as it is on disk: Python Arka's flat record, with our fields added. Each program keeps the fields that it does
// not know when it rewrites a record.

export const OUTCOMES = ['error', 'timed_out', 'cancelled', 'lost'] as const;

/** Python Arka keeps this much of a result in the record. The rest is in a file beside it. */
export const RESULT_CHARS = 4000;

/** JSON has no infinity, and would store it as null. */
const number = v.pipe(v.number(), v.finite());

/** What a run has changed, counted when it last stopped, and the state of their review. */
export const changesSchema = v.object({
  files: number,
  added: number,
  removed: number,
  review: v.picklist(['pending', 'applied', 'branched', 'discarded']),
  branch: v.optional(v.string()),
});

/** The fields that last across attempts. */
export const runFields = v.object({
  id: v.string(),
  task: v.nullish(v.string(), ''),
  session_channel: v.nullish(v.string(), ''),
  session_chat_id: v.nullish(v.union([v.string(), v.pipe(number, v.transform(String))]), ''),
  created: v.nullish(number, 0),
  when: v.nullish(v.string(), ''),
  updated: v.nullish(number),
  cwd: v.optional(v.string()),
  /** What does the work. Python Arka's runs, and the first release's, are given one when they are resumed. */
  agent: v.optional(agentSchema),
  /** Set when it works in a copy of a repository. `top` is that repository's root. */
  isolation: v.optional(v.object({ top: v.string() })),
  changes: v.optional(changesSchema),
  /** When its chat was deleted. */
  detached: v.optional(number),
  routine_id: v.optional(v.string()),
  /** The webhook message that it was started for. */
  request_id: v.optional(v.string()),
  /** The runs whose results it is given. */
  after: v.optional(v.array(v.string())),
  /** Its result goes to the outbox as well as to its chat. */
  send: v.optional(v.boolean()),
  tokens: v.optional(number),
  /** The US dollars that all of its attempts together may spend. */
  budget: v.optional(number),
  /** The result that the run had before it had a log, when Python Arka ran it. */
  earlier_result: v.optional(v.string()),
});

/** What a resume replaces. */
export const attemptFields = v.object({
  /** When it was admitted. Python Arka's records have neither this nor a pid. */
  admitted: v.optional(number),
  /** The message that it was resumed with. */
  follow_up: v.optional(v.string()),
  /** Its copy is made again from today's files, with the run's work merged in. */
  redo: v.optional(v.boolean()),
  /** Where it begins in the log. */
  log_start: v.optional(number),
  engine: v.optional(v.string()),
  takes_messages: v.optional(v.boolean()),
  allow: v.optional(v.array(v.string())),
  mcp: v.optional(v.array(v.string())),
  /** The seconds that it may work, extensions included. */
  timeout: v.optional(number),
  /** The failed runs in `after` that the person has let it start without. */
  waived: v.optional(v.array(v.string())),
  /** Messages that it has not read. */
  inbox: v.optional(v.array(v.string())),
  /** The folders of whoever admitted it. The process that starts or mends it may be configured with others. */
  config_dir: v.optional(v.string()),
  sessions_dir: v.optional(v.string()),
  /** The PATH of whoever queued it. */
  search_path: v.optional(v.string()),
  /** From the environment that queued it: provider URLs, and the names of the secrets that it needs. */
  shell: v.optional(v.object({ values: v.record(v.string(), v.string()), needs: v.array(v.string()) })),
});

export const approvalSchema = v.looseObject({
  id: v.string(),
  grant: v.string(),
  summary: v.string(),
  detail: v.string(),
  folder: v.optional(v.string(), ''),
  always: v.optional(v.string()),
  asked: number,
  // The person's decision, until the worker has read it.
  approved: v.optional(v.boolean()),
  for_good: v.optional(v.boolean()),
  reason: v.optional(v.string()),
});

/** Why a started run is waiting, other than for an approval. */
export const pauseSchema = v.variant('on', [
  v.object({ on: v.literal('slot'), since: number }),
  v.object({ on: v.literal('budget'), since: number, spent: number }),
]);

export const recordSchema = v.looseObject({
  ...runFields.entries,
  ...attemptFields.entries,
  attempt: v.optional(number),
  pid: v.optional(number),
  pid_start: v.optional(v.string()),
  // The phase is read off the fields below.
  status: v.picklist(['pending', 'running', 'done', 'failed']),
  held: v.optional(v.string()),
  started: v.nullish(number),
  deadline: v.optional(number),
  cancel_requested: v.optional(v.boolean()),
  approval: v.optional(approvalSchema),
  paused: v.optional(pauseSchema),
  finished: v.nullish(number),
  exit_code: v.nullish(number),
  outcome: v.optional(v.picklist(OUTCOMES)),
  error: v.optional(v.string()),
  result: v.nullish(v.string()),
  result_cut: v.optional(v.boolean()),
  delivered: v.optional(v.boolean()),
});

export type RunRecord = v.InferOutput<typeof recordSchema>;
