import * as v from 'valibot';
import { type LogSlice, readLog, readLogSlice } from '../../base/files/event-log.ts';
import type { LoggedEvent } from './run-events.ts';
import { OUTCOMES } from './run-record.ts';

const text = v.string();
const number = v.number();
const maybeText = v.optional(text);

/** The fields that readers rely on, by event type. Other types are passed on unchecked. */
const NEEDED = new Map<unknown, v.GenericSchema>(
  Object.entries({
    start: v.object({ attempt: number, engine: text }),
    message: v.object({ text }),
    text: v.object({ text }),
    retract: v.object({ text }),
    stderr: v.object({ text }),
    note: v.object({ text }),
    tool_call: v.object({ id: text, name: text, summary: text }),
    tool_output: v.object({ id: text, text }),
    tool_result: v.object({ id: text, ok: v.boolean(), summary: text, output: text, diff: maybeText }),
    usage: v.object({ input: number, output: number }),
    context: v.object({ used: number, window: v.optional(number) }),
    plan: v.object({ steps: v.array(v.object({ text, status: v.picklist(['pending', 'in_progress', 'completed']) })) }),
    approval: v.object({ state: text, summary: text, detail: text, folder: maybeText, reason: maybeText }),
    end: v.object({ outcome: v.optional(v.picklist(OUTCOMES)), error: maybeText, exitCode: v.optional(number) }),
  }),
);
const ANY_LINE = v.object({ type: text });

/** A damaged line is replaced by a note that says what is wrong with it. */
function checked(line: LoggedEvent): LoggedEvent {
  const [issue] = v.safeParse(NEEDED.get(line.type) ?? ANY_LINE, line, { abortEarly: true }).issues ?? [];
  const ts = typeof line.ts === 'number' ? line.ts : 0;
  if (!issue) return ts === line.ts ? line : { ...line, ts };
  const kind = NEEDED.has(line.type) ? `${line.type} ` : '';
  const fault = `its ${v.getDotPath(issue)} is ${issue.input === undefined ? 'missing' : 'of the wrong kind'}`;
  return { type: 'note', text: `Skipped a damaged ${kind}line of the log: ${fault}`, ts };
}

export function readRunLogSlice(path: string, start: number, maxBytes?: number): LogSlice<LoggedEvent> {
  const { entries, end } = readLogSlice<LoggedEvent>(path, start, maxBytes);
  return { entries: entries.map(checked), end };
}

export function* readRunLog(path: string, start?: number): Generator<LoggedEvent> {
  for (const line of readLog<LoggedEvent>(path, start)) yield checked(line);
}
