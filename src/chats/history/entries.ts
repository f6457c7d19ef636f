import * as v from 'valibot';
import type { StoredTurn, Turn } from '../turn.ts';

/** The line that a reset draws. Nothing above it reaches a prompt. */
export interface Reset {
  event: 'reset';
  reason: string;
  ts: number;
}

export type Amendment = Pick<Turn, 'private' | 'outgoing'>;

/** A history is only added to, so a change of mind is an entry too. An undo takes back the last reset that stands. */
export type Entry = StoredTurn | Reset | { event: 'undo' } | { event: 'amend'; of: string; set: Amendment };

export function isTurn(entry: Entry): entry is StoredTurn {
  return 'turn_id' in entry;
}

/** How every turn's line starts, and no other. */
export const TURN_LINE = '{"turn_id"';

export function lineOf(entry: Entry): string {
  return JSON.stringify(isTurn(entry) ? Object.assign({ turn_id: '' }, entry) : entry);
}

/** Undefined for a line that a bad disk or an editor has spoilt. The lines around it still count. */
export function entryOf(line: string): Entry | undefined {
  try {
    const entry = JSON.parse(line);
    const whole = line.startsWith(TURN_LINE) ? typeof entry.text === 'string' && entry.role !== undefined : entry.event;
    return whole ? entry : undefined;
  } catch {
    return undefined;
  }
}

const count = v.pipe(v.number(), v.integer(), v.minValue(0));

/** What a chat's window says of its history, which is the first `size` bytes of the history file and then `tail`. */
export const markSchema = v.object({
  size: count,
  tail: v.array(v.string()),
  turns: count,
  /** The turns below the last reset, and those between it and the one before. */
  current: count,
  undoable: count,
  /** The window's own `reset_at` as we left it. Any other value is a reset by Python Arka. */
  reset_at: v.nullish(v.number()),
});

export type Mark = v.InferOutput<typeof markSchema>;

export interface History extends Pick<Mark, 'size' | 'tail'> {
  path: string;
}
