import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { namesIn } from '../../base/files/files.ts';
import { jsonFilesByAge } from '../../base/files/newest-first.ts';
import { LIMITS } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import { searchHint, searchPattern } from '../../base/search-pattern.ts';
import { longerThan } from '../../base/text.ts';
import { breather } from '../../base/wait.ts';
import type { Chat } from '../chat.ts';
import type { Amendment } from '../history/entries.ts';
import { amendmentsIn } from '../history/find-lines.ts';
import { chunksForwards, historyPath } from '../history/history-file.ts';
import { reconcile } from '../history/reconcile.ts';
import { type Session, sessionChat } from '../session.ts';
import { readSessionFile } from '../session-store.ts';
import type { StoredTurn } from '../turn.ts';
import { startIndexing } from './index-folder.ts';
import { type Match, matchOf, scanPiece, turnHolds } from './matches.ts';
import { type IndexedChat, SearchIndex } from './search-index.ts';

/** A search that reads this much unindexed data starts a rebuild. Opening a chat counts as CHAT_BYTES. */
const WORTH_INDEXING_BYTES = 8 * 1024 * 1024;
const CHAT_BYTES = 32 * 1024;
/** Past this many chats, it takes a noticeable time to learn which were written last. */
const MANY_CHATS = 5000;
const EARLY_CHATS = 10;

/** Undefined stands for a step with no hit, after which the caller can pause. */
type Steps = Generator<SearchHit | undefined>;

/** A long chat gives several hits in a row, so that the first can be shown at once. */
export interface SearchHit {
  key: string;
  file: string;
  chat: Chat;
  title: string;
  /** The turns that hold the text, oldest first. None if it is the title that does. */
  matches: Match[];
}

interface SearchOptions {
  /** The files to look through, for a caller that already has them and puts the hits in order itself. */
  files?: readonly string[];
  /** Among very many chats, start with a few that the index points to, although others may have been written since. */
  hurry?: boolean;
  /** No index is built. */
  readOnly?: boolean;
  signal?: Pick<AbortSignal, 'aborted'>;
  onDamage?(damage: Damage): void;
}

interface Search extends SearchOptions {
  folder: string;
  pattern: RegExp;
  hint(bytes: Buffer): RegExp;
  unindexedBytes: number;
}

/** A chat with no history yet is all in its window, which is much cheaper to check than to reconcile. */
function mayHold({ history, turns, undo }: Session, path: string, pattern: RegExp): boolean {
  return !!history || [...turns, ...(undo?.turns ?? [])].some((turn) => turnHolds(turn, pattern)) || existsSync(path);
}

/** Takes a step for each piece of the history. */
function* hitsInChat(search: Search, file: string, indexed?: IndexedChat): Steps {
  const { folder, pattern, hint } = search;
  if (!indexed?.hasSameWindow(folder)) search.unindexedBytes += CHAT_BYTES;
  const { value: session, damage } = readSessionFile(folder, file);
  if (damage) search.onDamage?.(damage);
  yield;
  if (!session) return;
  const chat = sessionChat(session);
  const found = { key: session.key, file, chat, title: session.title };
  if (pattern.test(session.title)) yield { ...found, matches: [] };
  const path = historyPath(folder, chat);
  if (!mayHold(session, path, pattern)) return;
  const history = { ...reconcile(path, session, 1).history, path };
  let amended: Map<string, Amendment> | undefined;
  let nth = 0;
  let turnsBefore = 0;
  for (const bytes of chunksForwards(history)) {
    const known = indexed?.piece(nth++, bytes);
    if (!known) search.unindexedBytes += bytes.length;
    const matches: Match[] = [];
    const collect = (turn: StoredTurn, place: number): void => {
      if (!turnHolds(turn, pattern)) return;
      amended ??= amendmentsIn(history);
      matches.push(matchOf({ ...turn, ...amended.get(turn.turn_id) }, turnsBefore + place, pattern));
    };
    turnsBefore += known?.isRuledOut ? known.turns : scanPiece(bytes, hint(bytes), collect);
    yield matches.length > 0 ? { ...found, matches } : undefined;
  }
}

/** Only its files' times show that a chat is as the index has it, since Python Arka and editors write in place. */
function* hitsInAll(search: Search, index: SearchIndex): Steps {
  const { folder, files, hurry } = search;
  const early = hurry && index.size > MANY_CHATS ? index.candidates(EARLY_CHATS) : [];
  for (const chat of early) yield* hitsInChat(search, chat.file, chat);

  const byFile = new Map<string, IndexedChat>();
  for (const chat of index.chats()) {
    byFile.set(chat.file, chat);
    yield;
  }
  const ruledOut: IndexedChat[] = [];
  const unordered: string[] = [];
  for (const file of files ?? namesIn(folder, '.json')) {
    const chat = byFile.get(file);
    if (early.some((done) => done.file === file)) continue;
    if (chat?.wasRuledOut && chat.hasSameWindow(folder)) ruledOut.push(chat);
    else if (files) yield* hitsInChat(search, file, chat);
    else unordered.push(file);
    yield;
  }
  for (const { name } of jsonFilesByAge(folder, unordered)) yield* hitsInChat(search, name, byFile.get(name));

  // A history hardly ever changes without its window, so hits do not wait for this check.
  for (const chat of ruledOut) {
    if (chat.hasSameHistory(folder)) yield;
    else yield* hitsInChat(search, chat.file, chat);
  }
}

/** Searches every title and transcript, the most recently written first. It lets other work run as it goes. */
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
  const search = { ...options, folder, pattern: searchPattern(query), hint: searchHint(query), unindexedBytes: 0 };
  const breathe = breather();
  try {
    for (const hit of hitsInAll(search, new SearchIndex(context, query))) {
      const pause = breathe();
      if (pause) await pause;
      if (options.signal?.aborted) return;
      if (hit) yield hit;
    }
  } finally {
    // A full or read-only disk only leaves the next search as slow as this one.
    if (search.unindexedBytes > WORTH_INDEXING_BYTES && !options.readOnly) await startIndexing(context).catch(() => {});
  }
}

export interface FoundChat {
  key: string;
  channel: string;
  chat_id: string;
  title: string;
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
    const { key, file, chat, title, matches } = hit;
    const earlier = chats.get(file);
    if (earlier) earlier.matches.push(...matches);
    else if (chats.size === limit) return { chats: [...chats.values()], cut: true };
    else chats.set(file, { key, channel: chat.channel, chat_id: chat.chatId, title, matches });
    onHit?.(hit, !earlier);
  }
  return { chats: [...chats.values()], cut: false };
}
