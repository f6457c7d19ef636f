import { existsSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { ifPresent, makeFolder, namesIn, renameAside } from '../../base/files/files.ts';
import { readJson, writeJson } from '../../base/files/json-file.ts';
import { type Lock, withLock } from '../../base/files/lock.ts';
import { identitySchema, isAlive, thisProcess } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { type Chat, chatFingerprint } from '../../chats/chat.ts';
import { inboxFolder } from '../webhook.ts';

// A message has a file here from when it is accepted until its reply has been sent. The file names the process that is
// handling it, so if that process is dead, the message was interrupted.

const entrySchema = v.object({
  chat: v.object({ channel: v.string(), chatId: v.string() }),
  text: v.string(),
  sender: v.optional(v.string()),
  title: v.optional(v.string()),
  group: v.optional(v.boolean()),
  wantsReply: v.optional(v.boolean()),
  requestId: v.string(),
  /** A hash of the text as it came, for a message with a `message_id`. */
  digest: v.optional(v.string()),
  /** The id that this try has in the log. */
  deliveryId: v.string(),
  /** The job name on its engine's processes, so that they can be killed if the owner dies. */
  job: v.string(),
  ts: v.number(),
  /** Breaks ties between messages with the same `ts`. */
  place: v.number(),
  owner: identitySchema,
});

type Entry = v.InferOutput<typeof entrySchema>;

/** A message that has passed the gate and is not a duplicate. */
export type Accepted = Omit<Entry, 'place' | 'owner'>;

let admitted = 0;

const folderOf = (context: Context): string => inboxFolder(context.settings.paths.cache);

function entryPath(context: Context, { chat, requestId }: Accepted): string {
  return join(folderOf(context), `${chatFingerprint(chat)}.${requestId}.json`);
}

function readEntries(context: Context): Entry[] {
  const folder = folderOf(context);
  return namesIn(folder, '.json').flatMap((name) => {
    const { value, damage } = readJson(join(folder, name), entrySchema);
    // A power cut can leave one empty.
    if (damage) ifPresent(() => renameAside(damage.path, 'damaged'));
    return value ?? [];
  });
}

/**
 * Stores a message, with this process as its owner. Refuses one that another live process owns. It is fsynced only if
 * it must wait, since otherwise it is about to be fsynced as a turn of its chat.
 */
export function enterInbox(context: Context, message: Accepted, mustWait: boolean): Promise<void> {
  const hide = (text: string | undefined): string | undefined => text && masked(text, context.settings.secrets);
  const texts = { text: hide(message.text), sender: hide(message.sender), title: hide(message.title) };
  const path = entryPath(context, message);
  const place = admitted++;
  const enter = (lock: Lock): void => {
    const owner = readJson(path, entrySchema).value?.owner;
    if (owner && owner.pid !== process.pid && isAlive(owner)) {
      throw new Refusal('busy', 'this message is being answered', 'Try again in a moment.');
    }
    if (!existsSync(folderOf(context))) makeFolder(folderOf(context));
    writeJson(lock, path, { ...message, ...texts, place, owner: thisProcess() });
  };
  return withLock(folderOf(context), enter, { flush: mustWait });
}

export function leaveInbox(context: Context, message: Accepted): void {
  ifPresent(() => unlinkSync(entryPath(context, message)));
}

/** Takes ownership of the messages whose owners are dead, and returns them in arrival order. */
export async function adoptOrphans(context: Context): Promise<Accepted[]> {
  const orphans = (): Entry[] => {
    const entries = readEntries(context);
    // Check each owner only once: there is usually just one, and on macOS each check runs `ps`.
    const owners = new Map(entries.map(({ owner }) => [`${owner.pid} ${owner.start}`, owner]));
    const dead = [...owners.values()].filter((owner) => !isAlive(owner));
    return entries.filter(({ owner }) => dead.some(({ pid, start }) => pid === owner.pid && start === owner.start));
  };
  if (orphans().length === 0) return [];
  return withLock(folderOf(context), (lock) => {
    const entries = orphans().sort((a, b) => a.ts - b.ts || a.place - b.place);
    for (const entry of entries) writeJson(lock, entryPath(context, entry), { ...entry, owner: thisProcess() });
    return entries;
  });
}

/** Whether a message of the chat is waiting or being answered. */
export function isInInbox(context: Context, chat: Chat): boolean {
  return readEntries(context).some((entry) => chatFingerprint(entry.chat) === chatFingerprint(chat));
}
