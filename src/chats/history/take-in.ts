import { statSync } from 'node:fs';
import { fingerprint } from '../../base/text.ts';
import type { Session } from '../session.ts';
import { isShared, type StoredTurn, type Turn, usualAuthor } from '../turn.ts';
import { isTurn, lineOf, type Mark } from './entries.ts';
import { bytesOf, type HistoryWriter, wholeLinesEnd } from './history-file.ts';
import { countsOf, timeline, windowOf } from './timeline.ts';

/** A session whose history holds all that its window does. */
export type WholeSession = Session & { history: Mark };

/** A flush is one more fsync, so it waits for a few dozen short turns. */
const TAIL_BYTES = 8 * 1024;

/** Longer than Python Arka takes from reading a window to writing it. */
const RACE_SECONDS = 1;

const NO_HISTORY: Mark = { size: 0, tail: [], turns: 0, current: 0, undoable: 0 };

/** Drops a summary, and the claim of a worker that is writing one. */
export const NO_SUMMARY = { summary: undefined, summarising: undefined };

export function withTurns(mark: Mark, turns: StoredTurn[]): Mark {
  const tail = [...mark.tail, ...turns.map(lineOf)];
  return { ...mark, tail, turns: mark.turns + turns.length, current: mark.current + turns.length };
}

/** A reset with nothing to clear draws no line, so that one undo takes back two resets in a row. */
export function withReset(mark: Mark, reason: string, ts: number): Mark {
  if (mark.current === 0) return mark;
  return { ...mark, tail: [...mark.tail, lineOf({ event: 'reset', reason, ts })], current: 0, undoable: mark.current };
}

/** Every reader gives a turn the same id as the writer that will take it in. */
function withIds(turns: Turn[], firstPlace: number): StoredTurn[] {
  let place = firstPlace;
  return turns.map((turn) => {
    if (turn.turn_id) return turn as StoredTurn;
    const turn_id = fingerprint(`${place++} ${turn.ts} ${turn.text.slice(0, 16)}`).slice(-12);
    return { ...turn, turn_id, author: turn.author ?? usualAuthor(turn) };
  });
}

/** Tells a turn that was taken in under another id, as Python Arka has since trimmed the window and so moved its place. */
const sayingOf = ({ ts, role, text, turn_id }: Turn): string | undefined =>
  ts === undefined ? turn_id : `${ts} ${role} ${text.slice(0, 16)}`;

/**
 * For a history file that is not as long as the window says. A longer one holds entries that were committed: the
 * window has since been lost, restored, or overwritten from a stale read. A shorter one has lost its end.
 */
function realigned(path: string, mark: Mark, fileSize: number): Mark {
  const size = wholeLinesEnd(path, fileSize);
  const kept =
    size > mark.size + bytesOf(mark.tail) ? { size, tail: [] } : { ...mark, size: Math.min(size, mark.size) };
  return { ...mark, ...kept, ...countsOf({ ...kept, path }) };
}

/** Puts back the window's turns that went with the end of the file. They are older than the tail. */
function withLost(path: string, mark: Mark, window: Turn[], known: Set<string | undefined>): Mark {
  const lost = window.filter((turn): turn is StoredTurn => turn.turn_id !== undefined && !known.has(turn.turn_id));
  for (const { turn_id } of lost) known.add(turn_id);
  const tail = [...lost.map(lineOf), ...mark.tail];
  return { ...mark, tail, ...countsOf({ path, size: mark.size, tail }) };
}

/**
 * Brings a session's history up to date with what other programs did to its window. Only a `writer` touches the disk,
 * to flush what the window had committed.
 */
export function takeIn(path: string, session: Session, maxTurns: number, writer?: HistoryWriter): WholeSession {
  const stored = session.history ?? NO_HISTORY;
  const { size: fileSize = 0, mtimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
  const tailBytes = bytesOf(stored.tail);
  const aligned = fileSize >= stored.size && fileSize <= stored.size + tailBytes;
  let mark = aligned ? stored : realigned(path, stored, fileSize);
  // A tail whose place has moved must be committed there before it is copied.
  if (writer && (aligned ? tailBytes > TAIL_BYTES : mark.tail.length === 0)) mark = writer.flush(mark);

  // The first release kept what a reset had cleared in `undo`.
  const cleared = session.undo?.turns ?? [];
  const found = [...cleared, ...session.turns];
  const known = new Set<string | undefined>();
  if (aligned && session.history) for (const turn of found) known.add(turn.turn_id);
  else
    for (const moment of timeline({ ...mark, path }))
      if (isTurn(moment)) known.add(moment.turn_id).add(sayingOf(moment));
  if (fileSize < stored.size) mark = withLost(path, mark, session.turns, known);
  const named = withIds(found, stored.turns);
  const [before, window] = [named.slice(0, cleared.length), named.slice(cleared.length)];
  const isNew = (turn: StoredTurn): boolean => !known.has(turn.turn_id) && !known.has(sayingOf(turn));

  mark = withTurns(mark, before.filter(isNew));
  // A history whose window is gone is kept above a line, from where an undo brings it back. But a window that is no
  // younger than the history was made by Python Arka just as we made ours.
  const isAsOld = fileSize > 0 && (session.created ?? Number.POSITIVE_INFINITY) < mtimeMs / 1000 + RACE_SECONDS;
  const isAfresh = session.history ? session.reset_at !== stored.reset_at : !(isAsOld && window.length > 0);
  const wasReset = isAfresh && window.every(isNew);
  if (wasReset) mark = withReset(mark, session.reset_reason ?? 'file lost', session.reset_at ?? session.created ?? 0);
  mark = { ...withTurns(mark, window.filter(isNew)), reset_at: session.reset_at };
  const turns = aligned ? window.filter(isShared) : windowOf({ ...mark, path }, maxTurns);
  return { ...session, turns, history: mark, undo: undefined, ...(wasReset && NO_SUMMARY) };
}
