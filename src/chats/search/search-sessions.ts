import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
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
import { stampOf, startIndexing } from './index-folder.ts';
import { type Match, matchOf, scanPiece, turnHolds } from './matches.ts';
import { type IndexedChat, readIndex } from './search-index.ts';

/** A search that reads this much unindexed data starts a rebuild. Opening a chat counts as CHAT_BYTES. */
const WORTH_INDEXING_BYTES = 8 * 1024 * 1024;
const CHAT_BYTES = 32 * 1024;

/** A long chat gives several hits in a row, so that the first can be shown at once. */
export interface SearchHit {
  key: string;
  file: string;
  chat: Chat;
  /** The turns that hold the text, oldest first. */
  matches: Match[];
}

interface SearchOptions {
  /** The files to look through, for a caller that already has them and puts the hits in order itself. */
  files?: readonly string[];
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

/** Yields after each piece of the history, with undefined for no hit, so that the caller can pause. */
function* hitsInChat(search: Search, file: string, indexed?: IndexedChat): Generator<SearchHit | undefined> {
  const { folder, pattern, hint } = search;
  if (!indexed?.hasWindow(stampOf(`${folder}/${file}`))) search.unindexedBytes += CHAT_BYTES;
  const { value: session, damage } = readSessionFile(folder, file);
  if (damage) search.onDamage?.(damage);
  yield;
  if (!session) return;
  const chat = sessionChat(session);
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
    yield matches.length > 0 ? { key: session.key, file, chat, matches } : undefined;
  }
}

/** Chats that the index rules out are checked last, so that hits do not wait for a stat of each of their files. */
function* hitsInAll(search: Search, index: Map<string, IndexedChat>): Generator<SearchHit | undefined> {
  const { folder } = search;
  const files: { name: string; changed?: number }[] = search.files?.map((name) => ({ name })) ?? jsonFilesByAge(folder);
  const ruledOut: typeof files = [];
  for (const file of files) {
    const indexed = index.get(file.name);
    if (indexed?.wasRuledOut && (file.changed === undefined || indexed.hasWindow(file.changed))) ruledOut.push(file);
    else yield* hitsInChat(search, file.name, indexed);
  }
  for (const { name, changed = stampOf(`${folder}/${name}`) } of ruledOut) {
    const indexed = index.get(name);
    if (indexed?.hasWindow(changed) && indexed.hasSameHistory(folder)) yield;
    else yield* hitsInChat(search, name, indexed);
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
  const search = { ...options, folder, pattern: searchPattern(query), hint: searchHint(query), unindexedBytes: 0 };
  const breathe = breather();
  try {
    for (const hit of hitsInAll(search, readIndex(context, query))) {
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
