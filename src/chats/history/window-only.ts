import { statSync } from 'node:fs';
import type { Session } from '../session.ts';
import { isTurn, lineOf, type Mark } from './entries.ts';
import { bytesOf, type HistoryWriter } from './history-file.ts';
import { countsOf, type Moment, timeline } from './timeline.ts';

/** The tail is about to be trimmed, so entries that were copied while the history was on must leave it first. */
export function withoutCopiedTail(writer: HistoryWriter, session: Session): Session {
  const { history } = session;
  const fileSize = statSync(writer.path, { throwIfNoEntry: false })?.size;
  const isCopied = history && history.tail.length > 0 && fileSize === history.size + bytesOf(history.tail);
  return isCopied ? { ...session, history: writer.flush(history) } : session;
}

/**
 * With MESSAGE_SESSION_HISTORY=0 the tail never leaves the window's file. It keeps a window's worth of turns, and as
 * many from before the last reset for `undo`. What an earlier history file holds is left as it is.
 */
export function windowOnly(path: string, mark: Mark, maxTurns: number): Mark {
  const kept: Moment[] = [];
  let [resets, room] = [0, maxTurns];
  for (const moment of timeline({ path, size: 0, tail: mark.tail })) {
    if (!isTurn(moment)) [resets, room] = [resets + 1, maxTurns];
    if (resets > 1) break;
    if (!isTurn(moment) || room-- > 0) kept.push(moment);
  }
  // Undos and amendments may be about entries in the file, so with a file only turns are dropped.
  const ids = new Set(kept.filter(isTurn).map((turn) => turn.turn_id));
  const stays = (line: string): boolean => ids.has(JSON.parse(line).turn_id) || line.startsWith('{"event"');
  const tail = mark.size > 0 ? mark.tail.filter(stays) : kept.reverse().map(lineOf);
  return tail.length === mark.tail.length ? mark : { ...mark, tail, ...countsOf({ path, size: mark.size, tail }) };
}
