import { statSync } from 'node:fs';
import type { Session } from '../session.ts';
import { isTurn, lineOf, type Mark } from './entries.ts';
import { bytesOf, type HistoryWriter } from './history-file.ts';
import { countsOf, type Moment, timeline } from './timeline.ts';

/**
 * For a chat written with history on and now with it off: flushes the tail, which `windowOnly` would otherwise trim.
 */
export function withoutCopiedTail(writer: HistoryWriter, session: Session): Session {
  const { history } = session;
  const fileSize = statSync(writer.path, { throwIfNoEntry: false })?.size;
  const isCopied = history && history.tail.length > 0 && fileSize === history.size + bytesOf(history.tail);
  return isCopied ? { ...session, history: writer.flush(history) } : session;
}

/**
 * With MESSAGE_SESSION_HISTORY=0, entries stay in the tail and are never copied to a file. This trims the tail to
 * `maxTurns` turns, and as many from before the last reset, for `undo`. An existing history file is left as it is.
 */
export function windowOnly(path: string, mark: Mark, maxTurns: number): Mark {
  const kept: Moment[] = [];
  let resets = 0;
  let turns = 0;
  for (const moment of timeline({ path, size: 0, tail: mark.tail })) {
    if (isTurn(moment)) {
      if (++turns <= maxTurns) kept.push(moment);
      continue;
    }
    if (++resets > 1) break;
    kept.push(moment);
    turns = 0;
  }
  // Undos and amendments may be about entries in the file, so with a file only turns are dropped.
  const ids = new Set(kept.filter(isTurn).map((turn) => turn.turn_id));
  const stays = (line: string): boolean => ids.has(JSON.parse(line).turn_id) || line.startsWith('{"event"');
  const tail = mark.size > 0 ? mark.tail.filter(stays) : kept.reverse().map(lineOf);
  return tail.length === mark.tail.length ? mark : { ...mark, tail, ...countsOf({ path, size: mark.size, tail }) };
}
