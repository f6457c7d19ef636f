import type { Context } from '../../base/context.ts';
import type { Chat } from '../chat.ts';
import { isTurn, type Reset } from '../history/entries.ts';
import { currentTurns, type Moment, newest, timeline } from '../history/timeline.ts';
import { readHistory } from '../read-session.ts';
import type { Session } from '../session.ts';
import type { StoredTurn } from '../turn.ts';

export interface Transcript extends Pick<Session, 'key' | 'channel' | 'chat_id' | 'title'> {
  turns: StoredTurn[];
  turn_count: number;
  /** Each reset comes after the first `after` of `turns`. Absent if there are none. */
  resets?: { after: number; reason: string; ts: number }[];
}

/** The newest `limit` turns since the last reset. */
export function readTranscript(context: Context, chat: Chat, limit: number): Transcript {
  const { session, history } = readHistory(context, chat);
  const { key, channel, chat_id, title } = session;
  const turns = newest(currentTurns(history), limit);
  return { key, channel, chat_id, title, turns, turn_count: session.history.current };
}

/** The whole history, resets and all, or `limit` turns of it that end `skip` turns before its end. */
export function readWholeTranscript(
  context: Context,
  chat: Chat,
  limit = Number.POSITIVE_INFINITY,
  skip = 0,
): Transcript {
  const { session, history } = readHistory(context, chat);
  const turns: StoredTurn[] = [];
  const found: { newerTurns: number; reset: Reset }[] = [];
  let skipped = 0;
  for (const moment of timeline(history)) {
    if (turns.length === limit) break;
    if (skipped < skip) skipped += Number(isTurn(moment));
    else if (isTurn(moment)) turns.push(moment);
    else found.push({ newerTurns: turns.length, reset: moment });
  }
  const resets = found
    .reverse()
    .map(({ newerTurns, reset: { reason, ts } }) => ({ after: turns.length - newerTurns, reason, ts }));
  const { key, channel, chat_id, title } = session;
  const whole = { key, channel, chat_id, title, turns: turns.reverse(), turn_count: session.history.turns };
  return resets.length > 0 ? { ...whole, resets } : whole;
}

/** A transcript's turns with its resets among them. */
export function momentsOf({ turns, resets = [] }: Transcript): Moment[] {
  const resetsAfter = new Map(
    resets.map(({ after, reason, ts }) => [after, [{ event: 'reset' as const, reason, ts }]]),
  );
  const at = (count: number): Reset[] => resetsAfter.get(count) ?? [];
  return [...at(0), ...turns.flatMap((turn, index) => [turn, ...at(index + 1)])];
}
