import type { Context } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import { namesIn } from '../base/files/files.ts';
import { type Chat, chatNames } from './chat.ts';
import { type ChatContext, contextOf, NO_CONTEXT } from './chat-context.ts';
import type { History } from './history/entries.ts';
import { historyPath } from './history/history-file.ts';
import { reconcile, type WholeSession } from './history/reconcile.ts';
import { emptySession, sessionChat } from './session.ts';
import { locateSession, readSessionFile } from './session-store.ts';

/** A chat with no file reads as an empty session. A damaged one is refused, never taken for empty. */
export function readHistory(context: Context, chat: Chat): { session: WholeSession; history: History } {
  const { paths, sessions } = context.settings;
  const { value, damage, key } = locateSession(paths.sessions, chat);
  if (damage) throw damageRefusal(damage);
  const path = historyPath(paths.sessions, chat);
  const session = reconcile(path, value ?? emptySession(chat, key, 0), sessions.maxTurns);
  return { session, history: { ...session.history, path } };
}

export function readSession(context: Context, chat: Chat): WholeSession {
  return readHistory(context, chat).session;
}

export function readContext(context: Context, chat: Chat, maxChars?: number): ChatContext {
  const { sessions } = context.settings;
  return sessions.enabled ? contextOf(readSession(context, chat), sessions, context.now(), maxChars) : NO_CONTEXT;
}

/** Another chat that lists show under this one's name: `team room#7` is listed as `team_room_7`. */
export function findNamesake(context: Context, chat: Chat): Chat | undefined {
  const folder = context.settings.paths.sessions;
  const [, stem = chat.chatId, suffix] = /^(.+)(~[0-9a-f]{6})$/.exec(chat.chatId) ?? [];
  const { file } = chatNames({ ...chat, chatId: stem }).shared;
  const listed = suffix
    ? namesIn(folder, '.json').find((name) => name.startsWith(file.replace(/\.json$/, suffix)))
    : file;
  const other = listed ? readSessionFile(folder, listed).value : undefined;
  return other && other.key !== readSession(context, chat).key ? sessionChat(other) : undefined;
}
