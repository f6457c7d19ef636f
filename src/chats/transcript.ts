import type { Context } from '../base/context.ts';
import type { Chat } from './chat.ts';
import { entryOf, type History, isTurn } from './history/entries.ts';
import { linesBackwards } from './history/history-file.ts';
import { currentTurns, type Moment, newest, timeline } from './history/timeline.ts';
import { readHistory } from './read-session.ts';
import type { Session } from './session.ts';
import type { StoredTurn } from './turn.ts';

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

/** Reads a history from its end, a page at a time. A page costs the same however long the history is. */
export class TranscriptPager {
  /** What has been read, newest first. */
  moments: Moment[] = [];
  reachedStart = false;
  #earlier: Iterator<Moment>;
  #lastLine: string | undefined;

  constructor(private history: History) {
    this.#earlier = timeline(history);
    [this.#lastLine] = linesBackwards(history);
  }

  /** Reads back until `count` moments are held, or all. */
  reach(count: number): Moment[] {
    while (this.moments.length < count && !this.reachedStart) {
      const next = this.#earlier.next();
      if (next.done) this.reachedStart = true;
      else this.moments.push(next.value);
    }
    return this.moments;
  }

  /** The pager for the same chat after a change: this one if turns were only added, and otherwise a fresh one. */
  follow(history: History): TranscriptPager {
    const added: Moment[] = [];
    for (const line of history.size >= this.history.size ? linesBackwards(history) : []) {
      const entry = entryOf(line);
      if (!entry || !isTurn(entry)) break;
      if (line === this.#lastLine) {
        this.moments = [...added, ...this.moments];
        this.history = history;
        [this.#lastLine] = linesBackwards(history);
        return this;
      }
      added.push(entry);
    }
    return new TranscriptPager(history);
  }
}
