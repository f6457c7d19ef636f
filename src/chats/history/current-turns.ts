import { RecentCache } from '../../base/recent-cache.ts';
import type { StoredTurn } from '../turn.ts';
import { entryOf, type History, isTurn } from './entries.ts';
import { bytesOf, linesBackwards } from './history-file.ts';
import { currentTurns } from './timeline.ts';

// Each prompt draws on all of a chat's current turns. A server remembers them, and parses only what has been added.

interface Remembered {
  turns: readonly StoredTurn[];
  /** The history's length in bytes when they were read. */
  end: number;
}

const REMEMBERED_CHARS = 2 * 1024 * 1024;
/** About what a turn takes besides its text. */
const TURN_CHARS = 200;

const remembered = new RecentCache<Remembered>(REMEMBERED_CHARS);

/** Undefined unless the last known turn is still in its place, and nothing but turns has come after it. */
function extended(known: Remembered, history: History, end: number): StoredTurn[] | undefined {
  const added: StoredTurn[] = [];
  let lineEnd = end;
  for (const line of linesBackwards(history)) {
    const entry = entryOf(line);
    if (!entry || !isTurn(entry) || lineEnd < known.end) break;
    if (lineEnd === known.end && entry.turn_id === known.turns.at(-1)?.turn_id)
      return known.turns.concat(added.reverse());
    added.push(entry);
    lineEnd -= bytesOf([line]);
  }
  return undefined;
}

/** The turns since the last reset, oldest first. They are shared between calls, so they must never be mutated. */
export function allCurrentTurns(history: History): readonly StoredTurn[] {
  const end = history.size + bytesOf(history.tail);
  const known = remembered.get(history.path);
  const turns = (known && extended(known, history, end)) ?? [...currentTurns(history)].reverse();
  const chars = turns.reduce((sum, { text }) => sum + text.length + TURN_CHARS, TURN_CHARS);
  remembered.set(history.path, { turns, end }, chars);
  return turns;
}
