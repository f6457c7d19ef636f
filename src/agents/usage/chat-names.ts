import { statSync } from 'node:fs';
import { join } from 'node:path';
import { LogWriter, readLogSlice } from '../../base/files/event-log.ts';
import { flushPath } from '../../base/files/files.ts';
import { withLock } from '../../base/files/lock.ts';
import { randomId } from '../../base/text.ts';
import type { ChatName } from '../chat-standing.ts';

// The logs refer to a chat by a random id, and one file maps names to ids. So deleting a chat rewrites no log.

interface Named {
  id: string;
  name: string;
}

const pathIn = (folder: string): string => join(folder, 'chats.jsonl');
const nameOf = ({ channel, chatId }: ChatName): string => `${channel.trim().toLowerCase()}:${chatId.trim()}`;

let known = { file: '', end: 0, ids: new Map<string, string>() };

/** Ids by name. Later calls read only what has been appended. */
export function chatIds(folder: string): ReadonlyMap<string, string> {
  const path = pathIn(folder);
  const { ino, birthtimeMs, size = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
  const file = `${path} ${ino} ${birthtimeMs}`;
  if (file !== known.file || size < known.end) known = { file, end: 0, ids: new Map() };
  if (size === known.end) return known.ids;
  const { entries, end } = readLogSlice<Named>(path, known.end, size);
  for (const { id, name } of entries) known.ids.set(String(name), id);
  known.end = end;
  return known.ids;
}

export const idIn = (ids: ReadonlyMap<string, string>, chat: ChatName): string | undefined => ids.get(nameOf(chat));

export async function idForChat(folder: string, chat: ChatName): Promise<string> {
  const add = (): string => {
    const named = { id: randomId(), name: nameOf(chat) };
    const log = new LogWriter<Named>(pathIn(folder));
    try {
      log.append(named);
    } finally {
      log.close();
    }
    for (const path of [pathIn(folder), folder]) flushPath(path);
    return named.id;
  };
  const find = (): string | undefined => idIn(chatIds(folder), chat);
  return find() ?? withLock(pathIn(folder), () => find() ?? add());
}

/** Removes a chat's name, and returns whether it had one. Its calls stay in the sums. */
export async function forgetChatName(folder: string, chat: ChatName): Promise<boolean> {
  if (idIn(chatIds(folder), chat) === undefined) return false;
  await withLock(pathIn(folder), (lock) => {
    const kept = [...chatIds(folder)].filter(([name]) => name !== nameOf(chat));
    lock.write(pathIn(folder), kept.map(([name, id]) => `${JSON.stringify({ id, name })}\n`).join(''));
  });
  return true;
}
