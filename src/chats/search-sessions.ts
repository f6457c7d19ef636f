import { existsSync } from 'node:fs';
import type { Context } from '../base/context.ts';
import type { Damage } from '../base/files/damage.ts';
import { jsonFilesByAge } from '../base/files/newest-first.ts';
import { LIMITS } from '../base/limits.ts';
import { Refusal } from '../base/refusal.ts';
import { longerThan, oneLine, searchPattern } from '../base/text.ts';
import { breather } from '../base/wait.ts';
import type { Chat } from './chat.ts';
import { entryOf, type History, isTurn, TURN_LINE } from './history/entries.ts';
import { chunksForwards, historyPath } from './history/history-file.ts';
import { takeIn } from './history/take-in.ts';
import { type Session, sessionChat } from './session.ts';
import { readSessionFile } from './session-store.ts';
import type { StoredTurn, Turn } from './turn.ts';

const EXCERPT_BEFORE = 30;
const EXCERPT_AFTER = 90;

interface Match extends Pick<StoredTurn, 'turn_id' | 'role' | 'when' | 'sender'> {
  /** Its place in the whole history, from 0. */
  turn: number;
  excerpt: string;
}

/** A long chat gives several hits in a row, so that the first can be shown at once. */
export interface SearchHit {
  key: string;
  file: string;
  chat: Chat;
  /** The turns that hold the text, oldest first. */
  matches: Match[];
}

interface SearchOptions {
  /** The files to look through, for a caller that already has them in order. */
  files?: readonly string[];
  /** One hit for each chat is enough. */
  firstOnly?: boolean;
  signal?: Pick<AbortSignal, 'aborted'>;
  onDamage?(damage: Damage): void;
}

function matchIn({ turn_id, role, text, when, sender }: StoredTurn, turn: number, pattern: RegExp): Match[] {
  const at = text.search(pattern);
  if (at < 0) return [];
  const [from, to] = [Math.max(0, at - EXCERPT_BEFORE), at + EXCERPT_AFTER];
  const words = oneLine(text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, ''));
  const excerpt = `${from > 0 ? '…' : ''}${words}${to < text.length ? '…' : ''}`;
  return [{ turn, turn_id, role, when, sender, excerpt }];
}

/** Finds the query's longest word, in any case, among bytes of JSON that are read as Latin-1. Decoding costs more. */
function hintFor(query: string): RegExp {
  const longest = query.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  const bytes = (char: string): string => Buffer.from(char).toString('hex').replace(/../g, '\\x$&');
  const anyCase = (char: string): string => {
    const upper = char.toUpperCase();
    // A Greek sigma has another form at the end of a word.
    const forms = new Set([char, upper, upper.toLowerCase(), `a${upper}`.toLowerCase().slice(1)]);
    return char < '\x80' ? bytes(char) : `(?:${[...forms].map(bytes).join('|')})`;
  };
  return new RegExp([...JSON.stringify(longest).slice(1, -1)].map(anyCase).join(''), 'i');
}

/** The matches in each piece of a history. Only lines that have the hint are parsed. */
function* matchesIn(history: History, pattern: RegExp, hint: RegExp): Generator<Match[]> {
  let place = 0;
  for (const bytes of chunksForwards(history)) {
    const chunk = bytes.toString('latin1');
    const promising = hint.test(chunk);
    const matches: Match[] = [];
    for (let start = 0, end = chunk.indexOf('\n'); end >= 0; start = end + 1, end = chunk.indexOf('\n', start)) {
      if (!chunk.startsWith(TURN_LINE, start)) continue;
      const entry = promising && hint.test(chunk.slice(start, end)) && entryOf(bytes.toString('utf8', start, end));
      if (entry && isTurn(entry)) matches.push(...matchIn(entry, place, pattern));
      place++;
    }
    yield matches;
  }
}

/** A chat with no history yet is all in its window. Looking there costs far less than taking it in. */
function mayHold(session: Session, path: string, pattern: RegExp): boolean {
  const holds = ({ text }: Turn): boolean => pattern.test(text);
  return !!session.history || session.turns.some(holds) || !!session.undo?.turns.some(holds) || existsSync(path);
}

/** Searches every transcript, the most recently written first. It lets other work run as it goes. */
export async function* searchSessions(
  context: Context,
  query: string,
  options: SearchOptions = {},
): AsyncGenerator<SearchHit> {
  if (query.trim() === '') throw new Refusal('usage', 'nothing to search for', 'Give a word or a phrase.');
  if (longerThan(query, LIMITS.searchChars)) {
    throw new Refusal('too_large', 'search text too long', `It may have up to ${LIMITS.searchChars} characters.`);
  }
  const folder = context.settings.paths.sessions;
  const [pattern, hint] = [searchPattern(query), hintFor(query)];
  const breathe = breather();
  for (const file of options.files ?? jsonFilesByAge(folder).map(({ name }) => name)) {
    await breathe();
    if (options.signal?.aborted) return;
    const { value: session, damage } = readSessionFile(folder, file);
    if (damage) options.onDamage?.(damage);
    if (!session) continue;
    const chat = sessionChat(session);
    const path = historyPath(folder, chat);
    if (!mayHold(session, path, pattern)) continue;
    for (const matches of matchesIn({ ...takeIn(path, session, 1).history, path }, pattern, hint)) {
      await breathe();
      if (options.signal?.aborted) return;
      if (matches.length === 0) continue;
      yield { key: session.key, file, chat, matches };
      if (options.firstOnly) break;
    }
  }
}

export interface FoundChat {
  key: string;
  channel: string;
  chat_id: string;
  matches: Match[];
}

/** Gathers the hits of up to `limit` chats. `onHit` is told of each as it comes, and whether it is its chat's first. */
export async function gatherHits(
  hits: AsyncIterable<SearchHit>,
  limit: number,
  onHit?: (hit: SearchHit, first: boolean) => void,
): Promise<{ chats: FoundChat[]; cut: boolean }> {
  const chats = new Map<string, FoundChat>();
  for await (const hit of hits) {
    const { key, file, chat, matches } = hit;
    const earlier = chats.get(file);
    if (earlier) earlier.matches.push(...matches);
    else if (chats.size === limit) return { chats: [...chats.values()], cut: true };
    else chats.set(file, { key, channel: chat.channel, chat_id: chat.chatId, matches });
    onHit?.(hit, !earlier);
  }
  return { chats: [...chats.values()], cut: false };
}
