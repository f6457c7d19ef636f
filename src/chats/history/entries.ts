import * as v from 'valibot';
import type { StoredTurn, Turn } from '../turn.ts';

/** Marks a reset. No turn before it is put in a prompt. */
export interface Reset {
  event: 'reset';
  reason: string;
  ts: number;
}

export type Amendment = Pick<Turn, 'private' | 'outgoing'>;

/** A history is append-only, so changes are entries too. An undo cancels the latest reset that is still in force. */
export type Entry = StoredTurn | Reset | { event: 'undo' } | { event: 'amend'; of: string; set: Amendment };

export function isTurn(entry: Entry): entry is StoredTurn {
  return 'turn_id' in entry;
}

/** How every turn's line starts, and no other. */
export const TURN_LINE = '{"turn_id"';

/** Puts `turn_id` first, so that a turn's line starts with TURN_LINE. */
export function lineOf(entry: Entry): string {
  return JSON.stringify(isTurn(entry) ? Object.assign({ turn_id: '' }, entry) : entry);
}

/** Undefined for a corrupt line. The lines around it are still good. */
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

/** The `history` field of a chat's window. The history is the first `size` bytes of the history file, then `tail`. */
export const markSchema = v.object({
  size: count,
  tail: v.array(v.string()),
  turns: count,
  /** The number of turns since the last reset, and between that reset and the one before. */
  current: count,
  undoable: count,
  /** A copy of the window's `reset_at`. If the two differ, Python Arka has reset the chat since our last write. */
  reset_at: v.nullish(v.number()),
});

export type Mark = v.InferOutput<typeof markSchema>;

export interface History extends Pick<Mark, 'size' | 'tail'> {
  path: string;
}
