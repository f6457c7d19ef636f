import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { erase, makeFolder, namesIn } from '../../base/files/files.ts';
import { type Loaded, readJson, writeJson } from '../../base/files/json-file.ts';
import { type Lock, withLock } from '../../base/files/lock.ts';
import { mebibytes } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import { plural } from '../../base/text.ts';
import { type Chat, chatFingerprint, chatIdentity } from '../chat.ts';
import { type Ending, OUTBOX_LIMITS, type Outgoing, outgoingChat, outgoingSchema } from './outgoing.ts';

// A waiting message is `waiting/SEQUENCE.ID.BYTES.json`, so a listing alone gives the order and the total size. One
// that has ended leaves an empty marker, `ended/CHAT/ID.sent` or `ID.dropped`. The marker is written before the message
// is removed and takes precedence, so a crash cannot cause a second send.

const SEQUENCE_DIGITS = 12;
const WAITING_NAME = /^\d+\.[0-9a-f]+(?:\.(\d+))?\.json$/;
const ENDINGS: Ending[] = ['sent', 'dropped'];

export function outboxFolder(context: Context): string {
  return join(context.settings.paths.sessions, '.outbox');
}

export function waitingFolder(context: Context): string {
  return join(outboxFolder(context), 'waiting');
}

function endedFolder(context: Context, chat: Chat): string {
  return join(outboxFolder(context), 'ended', chatFingerprint(chat));
}

function waitingNames(context: Context): string[] {
  return namesIn(waitingFolder(context)).filter((name) => WAITING_NAME.test(name));
}

function nameWith(names: string[], id: string): string | undefined {
  const middle = `.${id}.`;
  return names.find((name) => name.startsWith(middle, name.indexOf('.')));
}

export function endingOf(context: Context, chat: Chat, id: string): Ending | undefined {
  return ENDINGS.find((ending) => existsSync(join(endedFolder(context, chat), `${id}.${ending}`)));
}

/** The ids of a chat's messages that have ended, and how. */
export function readEndings(context: Context, chat: Chat): [id: string, ending: Ending][] {
  return namesIn(endedFolder(context, chat)).flatMap((name) => {
    const ending = ENDINGS.find((each) => name.endsWith(`.${each}`));
    return ending ? [[name.slice(0, name.indexOf('.')), ending]] : [];
  });
}

function hasEnded(context: Context, message: Outgoing): boolean {
  return endingOf(context, outgoingChat(message), message.id) !== undefined;
}

function readFiles(context: Context): (Loaded<Outgoing> & { path: string })[] {
  const paths = waitingNames(context)
    .sort()
    .map((name) => join(waitingFolder(context), name));
  return paths.map((path) => ({ ...readJson(path, outgoingSchema), path }));
}

export function findWaiting(context: Context, id: string): Outgoing | undefined {
  const name = nameWith(waitingNames(context), id);
  const message = name ? readJson(join(waitingFolder(context), name), outgoingSchema).value : undefined;
  return message && !hasEnded(context, message) ? message : undefined;
}

/** The waiting messages, in the order that they were queued. */
export function readOutbox(context: Context): { messages: Outgoing[]; damaged: Damage[] } {
  const files = readFiles(context);
  return {
    messages: files.flatMap(({ value }) => (value && !hasEnded(context, value) ? value : [])),
    damaged: files.flatMap(({ damage }) => damage ?? []),
  };
}

/** A channel's waiting messages, in order. Its name may be in any case. */
export function messagesOf(context: Context, channel: string): Outgoing[] {
  return readOutbox(context).messages.filter((each) => each.channel.toLowerCase() === channel.trim().toLowerCase());
}

export function requireRoom(context: Context, text: string): void {
  const names = waitingNames(context);
  const sizeOf = (name: string): number => {
    const inName = WAITING_NAME.exec(name)?.[1];
    return inName
      ? Number(inName)
      : (statSync(join(waitingFolder(context), name), { throwIfNoEntry: false })?.size ?? 0);
  };
  const bytes = names.reduce((sum, name) => sum + sizeOf(name), Buffer.byteLength(text));
  if (names.length < OUTBOX_LIMITS.messages && bytes <= OUTBOX_LIMITS.bytes) return;
  const size = `${plural(OUTBOX_LIMITS.messages, 'message')} or ${mebibytes(OUTBOX_LIMITS.bytes)}`;
  const hint = 'Start the bridge, or drop some: see `arka webhook outbox`.';
  throw new Refusal('too_large', `the outbox is full (it holds ${size})`, hint);
}

/** The changes that the holder of the outbox's lock may make. */
export interface OutboxWriter {
  /** The waiting messages. Also removes any that a crash left behind after its marker was written. */
  waiting(): Outgoing[];
  /** Replaces a waiting message, or puts a new one last. */
  put(message: Outgoing): void;
  end(message: Outgoing, ending: Ending): void;
}

function writerWith(context: Context, lock: Lock): OutboxWriter {
  const folder = waitingFolder(context);
  const names = waitingNames(context);
  const newName = ({ id, text }: Outgoing): string => {
    const sequence = names.reduce((last, name) => Math.max(last, Number.parseInt(name, 10)), 0) + 1;
    const name = `${String(sequence).padStart(SEQUENCE_DIGITS, '0')}.${id}.${Buffer.byteLength(text)}.json`;
    names.push(name);
    return name;
  };
  return {
    waiting: () =>
      readFiles(context).flatMap(({ path, value }) => {
        if (!value || !hasEnded(context, value)) return value ?? [];
        lock.remove(path);
        return [];
      }),
    put(message): void {
      makeFolder(folder);
      writeJson(lock, join(folder, nameWith(names, message.id) ?? newName(message)), message);
      const marks = endedFolder(context, outgoingChat(message));
      for (const ending of ENDINGS) erase(join(marks, `${message.id}.${ending}`));
    },
    end(message, ending): void {
      const marks = endedFolder(context, outgoingChat(message));
      makeFolder(marks);
      lock.write(join(marks, `${message.id}.${ending}`), '');
      const name = nameWith(names, message.id);
      if (name) lock.remove(join(folder, name));
    },
  };
}

export function changeOutbox<T>(context: Context, change: (outbox: OutboxWriter) => T): Promise<T> {
  return withLock(waitingFolder(context), (lock) => change(writerWith(context, lock)));
}

/**
 * Drops what waits for a chat, and returns whether the outbox had anything of it. `keepMarks` is for a chat that may be
 * restored, whose turns must then still show how they ended.
 */
export async function forgetOutgoing(context: Context, chat: Chat, keepMarks: boolean): Promise<boolean> {
  if (!existsSync(outboxFolder(context))) return false;
  return changeOutbox(context, (outbox) => {
    for (const message of outbox.waiting()) {
      if (chatIdentity(outgoingChat(message)) === chatIdentity(chat)) outbox.end(message, 'dropped');
    }
    const hadAny = existsSync(endedFolder(context, chat));
    if (!keepMarks) erase(endedFolder(context, chat));
    return hadAny;
  });
}
