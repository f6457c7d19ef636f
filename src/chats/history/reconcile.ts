import { statSync } from 'node:fs';
import { fingerprint } from '../../base/text.ts';
import type { Session } from '../session.ts';
import { isShared, type StoredTurn, type Turn, usualAuthor } from '../turn.ts';
import { type History, isTurn, lineOf, type Mark } from './entries.ts';
import { bytesOf, type HistoryWriter, wholeLinesEnd } from './history-file.ts';
import { countsOf, timeline, windowOf } from './timeline.ts';

/** A session whose history holds all that its window does. */
export type WholeSession = Session & { history: Mark };

/** A flush costs an extra fsync, so it waits until the tail has a few dozen short turns. */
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

/** A reset with nothing to clear adds no entry, so that one undo takes back two resets in a row. */
export function withReset(mark: Mark, reason: string, ts: number): Mark {
  if (mark.current === 0) return mark;
  return { ...mark, tail: [...mark.tail, lineOf({ event: 'reset', reason, ts })], current: 0, undoable: mark.current };
}

/**
 * Gives ids to Python Arka's turns. They are deterministic, so readers agree with the writer that later stores them.
 */
function withIds(turns: Turn[], firstPlace: number): StoredTurn[] {
  let place = firstPlace;
  return turns.map((turn) => {
    if (turn.turn_id) return turn as StoredTurn;
    const turn_id = fingerprint(`${place++} ${turn.ts} ${turn.text.slice(0, 16)}`).slice(-12);
    return { ...turn, turn_id, author: turn.author ?? usualAuthor(turn) };
  });
}

/** Recognises a turn stored under another id, which happens when Python Arka trims the window and shifts its index. */
const contentKey = ({ ts, role, text, turn_id }: Turn): string | undefined =>
  ts === undefined ? turn_id : `${ts} ${role} ${text.slice(0, 16)}`;

/**
 * For a history file whose length disagrees with the window. If it is longer, it holds committed entries, and the
 * window has since been lost, restored or overwritten from a stale read. If it is shorter, its end has been lost.
 */
function realigned(path: string, mark: Mark, fileSize: number): Mark {
  const size = wholeLinesEnd(path, fileSize);
  const kept =
    size > mark.size + bytesOf(mark.tail) ? { size, tail: [] } : { ...mark, size: Math.min(size, mark.size) };
  return { ...mark, ...kept, ...countsOf({ ...kept, path }) };
}

/** Restores, from the window, the turns that were lost with the end of the file. They go before the tail. */
function withLost(path: string, mark: Mark, window: Turn[], known: Set<string | undefined>): Mark {
  const lost = window.filter((turn): turn is StoredTurn => turn.turn_id !== undefined && !known.has(turn.turn_id));
  for (const { turn_id } of lost) known.add(turn_id);
  const tail = [...lost.map(lineOf), ...mark.tail];
  return { ...mark, tail, ...countsOf({ path, size: mark.size, tail }) };
}

/** The id and the content key of every turn in a history. */
function turnKeysIn(history: History): Set<string | undefined> {
  const keys = new Set<string | undefined>();
  for (const moment of timeline(history)) if (isTurn(moment)) keys.add(moment.turn_id).add(contentKey(moment));
  return keys;
}

/**
 * Whether the window does not continue the history: Python Arka has reset it, or it was lost and made again. A window
 * with turns that is no younger than the history file was made by Python Arka in a race with our own first write.
 */
function startsAfresh(session: Session, file: { size: number; mtimeMs: number }): boolean {
  if (session.history) return session.reset_at !== session.history.reset_at;
  const created = session.created ?? Number.POSITIVE_INFINITY;
  const raced = file.size > 0 && session.turns.length > 0 && created < file.mtimeMs / 1000 + RACE_SECONDS;
  return !raced;
}

/**
 * Updates a session's history with whatever other programs have done to its window. It writes to disk only if given a
 * `writer`, and then only to flush entries that the window had already committed.
 */
export function reconcile(path: string, session: Session, maxTurns: number, writer?: HistoryWriter): WholeSession {
  const stored = session.history ?? NO_HISTORY;
  const file = statSync(path, { throwIfNoEntry: false }) ?? { size: 0, mtimeMs: 0 };
  const tailBytes = bytesOf(stored.tail);
  const aligned = file.size >= stored.size && file.size <= stored.size + tailBytes;
  let mark = aligned ? stored : realigned(path, stored, file.size);
  // A tail whose offset has changed must be committed in the window before it may be copied there.
  if (writer && (aligned ? tailBytes > TAIL_BYTES : mark.tail.length === 0)) mark = writer.flush(mark);

  // 0.1.0 kept the turns that a reset had cleared in `undo`.
  const cleared = session.undo?.turns ?? [];
  const found = [...cleared, ...session.turns];
  // Normally every turn with an id is already in the history, which then need not be read.
  const known = aligned && session.history ? new Set(found.map((turn) => turn.turn_id)) : turnKeysIn({ ...mark, path });
  if (file.size < stored.size) mark = withLost(path, mark, session.turns, known);
  const named = withIds(found, stored.turns);
  const window = named.slice(cleared.length);
  const isNew = (turn: StoredTurn): boolean => !known.has(turn.turn_id) && !known.has(contentKey(turn));

  mark = withTurns(mark, named.slice(0, cleared.length).filter(isNew));
  // Recording a reset keeps the earlier history out of prompts, and lets an undo bring it back.
  const wasReset = startsAfresh(session, file) && window.every(isNew);
  if (wasReset) mark = withReset(mark, session.reset_reason ?? 'file lost', session.reset_at ?? session.created ?? 0);
  mark = { ...withTurns(mark, window.filter(isNew)), reset_at: session.reset_at };
  const turns = aligned ? window.filter(isShared) : windowOf({ ...mark, path }, maxTurns);
  return { ...session, turns, history: mark, undo: undefined, ...(wasReset && NO_SUMMARY) };
}
