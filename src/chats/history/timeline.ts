import { isShared, type StoredTurn } from '../turn.ts';
import { type Amendment, entryOf, type History, isTurn, type Mark, type Reset } from './entries.ts';
import { linesBackwards } from './history-file.ts';

/** What a transcript shows. */
export type Moment = StoredTurn | Reset;

/** The turns with their amendments applied, and the resets that were not undone, newest first. */
export function timeline(history: History): Generator<Moment> {
  return momentsIn(linesBackwards(history));
}

/** The same, for any of a history's lines. They come newest first. */
export function* momentsIn(lines: Iterable<string>): Generator<Moment> {
  const amended = new Map<string, Amendment>();
  let undone = 0;
  for (const line of lines) {
    const entry = entryOf(line);
    if (!entry) continue;
    if (isTurn(entry)) yield amended.has(entry.turn_id) ? { ...entry, ...amended.get(entry.turn_id) } : entry;
    else if (entry.event === 'amend') amended.set(entry.of, { ...entry.set, ...amended.get(entry.of) });
    else if (entry.event === 'undo') undone++;
    else if (undone > 0) undone--;
    else yield entry;
  }
}

/** The turns since the last reset, newest first. */
export function* currentTurns(history: History): Generator<StoredTurn> {
  for (const moment of timeline(history)) {
    if (!isTurn(moment)) return;
    yield moment;
  }
}

/** The newest `limit` items that pass, oldest first. */
export function newest<T>(newestFirst: Iterable<T>, limit: number, passes: (item: T) => boolean = () => true): T[] {
  const items: T[] = [];
  for (const item of newestFirst) if (passes(item) && items.push(item) >= limit) break;
  return items.reverse();
}

export function isCurrent(history: History, turnId: string): boolean {
  return newest(currentTurns(history), 1, (turn) => turn.turn_id === turnId).length > 0;
}

export function windowOf(history: History, maxTurns: number): StoredTurn[] {
  return newest(currentTurns(history), maxTurns, isShared);
}

/** Reads the whole history, so it is for the rare changes that cannot keep count as they go. */
export function countsOf(history: History): Pick<Mark, 'turns' | 'current' | 'undoable'> {
  const counts = { turns: 0, current: 0, undoable: 0 };
  let resets = 0;
  for (const moment of timeline(history)) {
    if (!isTurn(moment)) {
      resets++;
      continue;
    }
    counts.turns++;
    if (resets === 0) counts.current++;
    if (resets === 1) counts.undoable++;
  }
  return counts;
}
