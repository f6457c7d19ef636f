import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../base/files/files.ts';
import { type Loaded, readJson, WRITER_REREADS, writeJson } from '../base/files/json-file.ts';
import { type Lock, withLock } from '../base/files/lock.ts';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatNames, sharedFile } from './chat.ts';
import { belongsTo, type Session, sessionChat, sessionSchema, withNames } from './session.ts';

/** Where a chat is stored, or would be, and what is there. */
export type Located = Loaded<Session> & { key: string; file: string };

export function readSessionFile(folder: string, file: string): Loaded<Session> {
  const path = join(folder, file);
  const { value, damage } = readJson(path, sessionSchema);
  if (!value) return { damage };
  const session = withNames(value, file);
  const original = originalOf(folder, file, sessionChat(session));
  return original ? { damage: { path, reason: `it is a copy of ${original}` } } : { value: session };
}

/** A sync conflict or a duplicate leaves a second file for a chat. Listed as a chat, it would stand for the first. */
function originalOf(folder: string, file: string, chat: Chat): string | undefined {
  if (file.toLowerCase() === sharedFile(chat).toLowerCase()) return undefined;
  const names = Object.values(chatNames(chat)).map((each) => each.file);
  return names.includes(file) ? undefined : names.findLast((name) => existsSync(join(folder, name)));
}

/** A chat has Python Arka's file name when that is free or already its own, and otherwise one with a suffix. */
export function locateSession(folder: string, chat: Chat, rereads?: number): Located {
  const { shared, own } = chatNames(chat);
  // The suffixed file comes first: the other name may have been freed since this chat had to avoid it.
  const suffixed = readSessionFile(folder, own.file);
  if (suffixed.value && !belongsTo(suffixed.value, chat)) {
    throw new Refusal('conflict', `${join(folder, own.file)} holds another chat`, 'Move that file away.');
  }
  if (suffixed.value || suffixed.damage) return { ...own, ...suffixed };
  const { value, damage } = readJson(join(folder, shared.file), sessionSchema, rereads);
  if (!value) return { ...shared, damage };
  const nameless = !value.chat_id && (value.key ?? shared.key) === shared.key;
  const named = nameless ? { ...value, key: shared.key, channel: chat.channel, chat_id: chat.chatId } : value;
  const session = withNames(named, shared.file);
  return belongsTo(session, chat) ? { ...shared, value: session } : own;
}

/** Chats that compete for one file name share one lock, so two of them cannot both take it. */
function withSession<T>(folder: string, chat: Chat, use: (located: Located, lock: Lock) => T): Promise<T> {
  return withLock(join(folder, sharedFile(chat)), (lock) => use(locateSession(folder, chat, WRITER_REREADS), lock));
}

export interface SessionWrite<Next> {
  /** Undefined when `change` chose to write nothing. */
  session: Next;
  /** The new name of a damaged file that stood in the chat's place. */
  keptAside?: string;
}

export function updateSession<Next extends Session | undefined>(
  folder: string,
  chat: Chat,
  change: (located: Located) => Next,
): Promise<SessionWrite<Next>> {
  return withSession(folder, chat, (located, lock) => {
    const session = change(located);
    if (!session) return { session };
    const path = join(folder, located.file);
    const keptAside = located.damage && lock.keepAside(path);
    writeJson(lock, path, session);
    return { session, keptAside };
  });
}

/** Removes a chat's file and the damaged copies kept beside it. Gives its key, or undefined if it had no file. */
export function removeSession(folder: string, chat: Chat): Promise<string | undefined> {
  return withSession(folder, chat, ({ value, damage, file, key }, lock) => {
    if (!value && !damage) return undefined;
    for (const name of namesIn(folder)) {
      if (name.startsWith(`${file}.damaged-`)) rmSync(join(folder, name), { force: true });
    }
    lock.remove(join(folder, file));
    return key;
  });
}
