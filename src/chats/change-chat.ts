import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { rememberedJsonText, WRITER_REREADS } from '../base/files/json-file.ts';
import { type Lock, withLock } from '../base/files/lock.ts';
import { KeyedQueue } from '../base/keyed-queue.ts';
import { type Chat, refuseSecretName, sharedFile } from './chat.ts';
import { bytesOf, HistoryWriter, historyPath, textOf } from './history/history-file.ts';
import { OpenChat } from './history/open-chat.ts';
import { reconcile, type WholeSession } from './history/reconcile.ts';
import { windowOnly, withoutCopiedTail } from './history/window-only.ts';
import { emptySession } from './session.ts';
import { locateSession } from './session-store.ts';

export interface ChatChange<T> {
  result: T;
  session: WholeSession;
  /** The new name of a damaged file that stood in the chat's place. */
  keptAside?: string;
}

/** The lock is not FIFO, so this keeps one process's writes to a chat in the order that they were made. */
const writers = new KeyedQueue();

type Save = (session: WholeSession) => void;

/**
 * Replaces the history file. Meanwhile the window is saved with `size` 0, which is valid for both the old file and the
 * new one, so a crash at any point is safe.
 */
function rewrite(lock: Lock, writer: HistoryWriter, save: Save, old: WholeSession, next: WholeSession): WholeSession {
  save(old);
  writer.flush(old.history);
  save({ ...next, history: { ...next.history, tail: [] } });
  lock.write(writer.path, textOf(next.history.tail));
  const session = { ...next, history: { ...next.history, size: bytesOf(next.history.tail), tail: [] } };
  save(session);
  return session;
}

/** The copy waits until the window is durable, or a power cut could keep a turn and lose the fields stored with it. */
async function commit(writer: HistoryWriter, session: WholeSession, save: () => Promise<void>): Promise<void> {
  if (session.history.tail.length > 0) writer.open();
  await save();
  try {
    writer.copy(session.history);
  } catch {
    // The change is already committed in the window. The next writer retries the copy, and reports it if it fails.
  }
}

/**
 * The one way to write to a chat. `change` must be short, synchronous and safe to run again. Nothing is written if it
 * throws or leaves the chat as it was.
 */
export function changeChat<T>(context: Context, chat: Chat, change: (open: OpenChat) => T): Promise<ChatChange<T>> {
  const { paths, sessions, secrets, variables } = context.settings;
  const keepsHistory = variables.flag('MESSAGE_SESSION_HISTORY', true);
  // Chats that compete for one file name share one lock, so two of them cannot both take it.
  const lockPath = join(paths.sessions, sharedFile(chat));
  const locked = async (lock: Lock): Promise<ChatChange<T>> => {
    const writer = new HistoryWriter(historyPath(paths.sessions, chat));
    try {
      lock.guard(lockPath);
      const { value, damage, key, file } = locateSession(paths.sessions, chat, WRITER_REREADS);
      if (!value) refuseSecretName(chat, secrets);
      const now = context.now();
      const found = value ?? emptySession(chat, key, now);
      const stored = keepsHistory ? found : withoutCopiedTail(writer, found);
      const old = reconcile(writer.path, stored, sessions.maxTurns, keepsHistory ? writer : undefined);
      const open = new OpenChat(old, !value, now, writer.path, sessions.maxTurns);
      const result = change(open);
      if (open.session === old) return { result, session: old };

      const path = join(paths.sessions, file);
      const keptAside = damage && lock.keepAside(path);
      const owner = { channel: chat.channel, chat_id: chat.chatId };
      const owned = { ...owner, owner };
      const textFor = (session: WholeSession): string => rememberedJsonText(path, { ...session, ...owned });
      const save: Save = (session) => lock.write(path, textFor(session));
      let session: WholeSession = { ...open.session, ...owned };
      if (open.rewritten && (keepsHistory || writer.exists)) session = rewrite(lock, writer, save, old, session);
      else if (keepsHistory) await commit(writer, session, () => lock.writeAsync(path, textFor(session)));
      else save({ ...session, history: windowOnly(writer.path, session.history, sessions.maxTurns) });
      return { result, session, keptAside };
    } finally {
      writer.close();
    }
  };
  return writers.run(lockPath, () => withLock(lockPath, locked));
}
