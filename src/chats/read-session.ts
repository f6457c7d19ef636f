import type { Context } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import { namesIn } from '../base/files/files.ts';
import type { Chat } from './chat.ts';
import { chatNames } from './chat.ts';
import { type ChatContext, contextOf, NO_CONTEXT } from './chat-context.ts';
import { emptySession, type Session, sessionChat, type Turn } from './session.ts';
import { locateSession, readSessionFile } from './session-store.ts';

/** A chat with no file reads as an empty session. A damaged one is refused, never taken for empty. */
export function readSession(context: Context, chat: Chat): Session {
  const { value, damage, key } = locateSession(context.settings.paths.sessions, chat);
  if (damage) throw damageRefusal(damage);
  return value ?? emptySession(chat, key, 0);
}

export function readContext(context: Context, chat: Chat, maxChars?: number): ChatContext {
  const { sessions } = context.settings;
  return sessions.enabled ? contextOf(readSession(context, chat), sessions, context.now(), maxChars) : NO_CONTEXT;
}

export interface Transcript extends Pick<Session, 'key' | 'channel' | 'chat_id' | 'title'> {
  turns: Turn[];
  turn_count: number;
}

export function readTranscript(context: Context, chat: Chat, limit: number): Transcript {
  const { key, channel, chat_id, title, turns } = readSession(context, chat);
  return { key, channel, chat_id, title, turns: turns.slice(-limit), turn_count: turns.length };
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
