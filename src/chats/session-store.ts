import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../base/files/files.ts';
import { type Loaded, readJson, WRITER_REREADS } from '../base/files/json-file.ts';
import { pendingPath } from '../base/files/linked-file.ts';
import { type Lock, withLock } from '../base/files/lock.ts';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatNames, sharedFile } from './chat.ts';
import { historyPath } from './history/history-file.ts';
import { belongsTo, type Session, sessionChat, sessionFrom, sessionSchema } from './session.ts';

/** Where a chat is stored, or would be, and what is there. */
export type Located = Loaded<Session> & { key: string; file: string };

export function readSessionFile(folder: string, file: string): Loaded<Session> {
  const path = join(folder, file);
  const { value, damage } = readJson(path, sessionSchema);
  if (!value) return { damage };
  const session = sessionFrom(value, file);
  const original = originalOf(folder, file, sessionChat(session));
  return original ? { damage: { path, reason: `it is a copy of ${original}` } } : { value: session };
}

/** If `file` is a stray copy of a chat's file, as after a sync conflict, the name of the real one. */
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
  // Python Arka's reset of a new chat leaves an empty file whose id comes from the lossy key: `_1555` for `+1555`. Such
  // a file, like one with no id at all, belongs to the first chat that asks for it.
  const onlyReset =
    value.reset_at && value.turns.length === 0 && !value.undo && shared.key.endsWith(`:${value.chat_id}`);
  const nameless = !value.owner && (!value.chat_id || onlyReset) && (value.key ?? shared.key) === shared.key;
  const named = nameless ? { ...value, key: shared.key, channel: chat.channel, chat_id: chat.chatId } : value;
  const session = sessionFrom(named, shared.file);
  return belongsTo(session, chat) ? { ...shared, value: session } : own;
}

/** Removes a chat's files and the damaged copies kept beside them. Returns its key, or undefined if it had none. */
export function removeSession(
  folder: string,
  chat: Chat,
  beforeRemoving?: (lock: Lock) => void,
): Promise<string | undefined> {
  return withLock(join(folder, sharedFile(chat)), (lock) => {
    const { value, damage, file, key } = locateSession(folder, chat, WRITER_REREADS);
    const paths = [historyPath(folder, chat)].filter(existsSync);
    if (value || damage) paths.push(join(folder, file));
    if (paths.length === 0) return undefined;
    beforeRemoving?.(lock);
    for (const name of namesIn(folder)) {
      if (name.startsWith(`${file}.damaged-`) || name === pendingPath(file))
        rmSync(join(folder, name), { force: true });
    }
    // The window is removed last, so that an interrupted delete leaves a chat that can be deleted again.
    for (const path of paths) lock.remove(path);
    return key;
  });
}
