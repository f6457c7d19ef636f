import type { Context } from '../../base/context.ts';
import type { Chat } from '../chat.ts';
import { isTurn } from '../history/entries.ts';
import { currentTurns, type Moment, newest, timeline } from '../history/timeline.ts';
import { readHistory } from '../read-session.ts';
import type { Session } from '../session.ts';
import type { StoredTurn } from '../turn.ts';

export interface Transcript extends Pick<Session, 'key' | 'channel' | 'chat_id' | 'title'> {
  turns: StoredTurn[];
  turn_count: number;
  /** Where resets fell: each after that many of `turns`. Absent if none did. */
  resets?: { after: number; reason: string; ts: number }[];
}

/** The newest `limit` turns below the last reset. */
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
  const lines: NonNullable<Transcript['resets']> = [];
  let passed = 0;
  for (const moment of timeline(history)) {
    if (turns.length === limit) break;
    if (passed < skip) passed += Number(isTurn(moment));
    else if (isTurn(moment)) turns.push(moment);
    else lines.push({ after: turns.length, reason: moment.reason, ts: moment.ts });
  }
  const resets = lines.reverse().map((line) => ({ ...line, after: turns.length - line.after }));
  const { key, channel, chat_id, title } = session;
  const whole = { key, channel, chat_id, title, turns: turns.reverse(), turn_count: session.history.turns };
  return resets.length > 0 ? { ...whole, resets } : whole;
}

/** A transcript's turns with its resets among them. */
export function momentsOf({ turns, resets = [] }: Transcript): Moment[] {
  const lines = new Map(resets.map(({ after, reason, ts }) => [after, { event: 'reset' as const, reason, ts }]));
  return [lines.get(0) ?? [], turns.flatMap((turn, at) => [turn, lines.get(at + 1) ?? []].flat())].flat();
}
