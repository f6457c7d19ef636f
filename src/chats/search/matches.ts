import { oneLine } from '../../base/text.ts';
import { entryOf, isTurn, TURN_LINE } from '../history/entries.ts';
import type { StoredTurn, Turn } from '../turn.ts';

const EXCERPT_BEFORE = 30;
const EXCERPT_CHARS = 120;

export interface Match extends Pick<StoredTurn, 'turn_id' | 'role' | 'when' | 'sender' | 'private'> {
  /** Its place in the whole history, from 0. */
  turn: number;
  excerpt: string;
}

export function turnHolds({ text, sender }: Turn, pattern: RegExp): boolean {
  return pattern.test(text) || pattern.test(sender ?? '');
}

/** A turn that was found by its sender's name is shown from its start. */
export function matchOf(found: StoredTurn, turn: number, pattern: RegExp): Match {
  const { turn_id, role, text, when, sender } = found;
  const at = Math.max(0, text.search(pattern));
  const from = Math.max(0, Math.min(at - EXCERPT_BEFORE, text.length - EXCERPT_CHARS));
  const to = from + EXCERPT_CHARS;
  const words = oneLine(text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, ''));
  const excerpt = `${from > 0 ? '…' : ''}${words}${to < text.length ? '…' : ''}`;
  return { turn, turn_id, role, when, sender, private: found.private || undefined, excerpt };
}

/**
 * Returns the number of turns in a piece of history. Only lines that match `hint` are parsed and passed to `onTurn`.
 */
export function scanPiece(bytes: Buffer, hint: RegExp, onTurn: (turn: StoredTurn, place: number) => void): number {
  const piece = bytes.toString('latin1');
  const first = piece.search(hint);
  let place = 0;
  for (let start = 0, end = piece.indexOf('\n'); end >= 0; start = end + 1, end = piece.indexOf('\n', start)) {
    if (!piece.startsWith(TURN_LINE, start)) continue;
    const promising = first >= 0 && first < end && hint.test(piece.slice(start, end));
    const entry = promising && entryOf(bytes.toString('utf8', start, end));
    if (entry && isTurn(entry)) onTurn(entry, place);
    place++;
  }
  return place;
}
