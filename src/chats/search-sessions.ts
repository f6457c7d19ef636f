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
import { sessionChat } from './session.ts';
import { readSessionFile } from './session-store.ts';
import type { StoredTurn } from './turn.ts';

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

/** The matches in each piece of a history. Only lines that hold the query's longest word are parsed. */
function* matchesIn(history: History, query: string): Generator<Match[]> {
  const longest = query.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  const [pattern, hint] = [searchPattern(query), searchPattern(JSON.stringify(longest).slice(1, -1))];
  let place = 0;
  for (const chunk of chunksForwards(history)) {
    const [matches, promising]: [Match[], boolean] = [[], hint.test(chunk)];
    for (let start = 0, end = chunk.indexOf('\n'); end >= 0; start = end + 1, end = chunk.indexOf('\n', start)) {
      const line = promising ? chunk.slice(start, end) : '';
      const entry = line && hint.test(line) ? entryOf(line) : undefined;
      if (entry && isTurn(entry)) matches.push(...matchIn(entry, place, pattern));
      if (chunk.startsWith(TURN_LINE, start)) place++;
    }
    yield matches;
  }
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
  const breathe = breather();
  for (const file of options.files ?? jsonFilesByAge(folder).map(({ name }) => name)) {
    const { value: session, damage } = readSessionFile(folder, file);
    if (damage) options.onDamage?.(damage);
    if (!session) continue;
    const chat = sessionChat(session);
    const path = historyPath(folder, chat);
    for (const matches of matchesIn({ ...takeIn(path, session, 1).history, path }, query)) {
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
