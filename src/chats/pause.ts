import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../base/context.ts';
import type { Damage } from '../base/files/damage.ts';
import { erase, namesIn } from '../base/files/files.ts';
import { readJson, updateJson } from '../base/files/json-file.ts';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatFingerprint } from './chat.ts';

// A pause has a file of its own, so that neither a reset nor a rewrite by Python Arka can lift it. The file stays after
// the pause ends, so that an answer which began before the pause can still tell that there was one.

const pauseSchema = v.object({ channel: v.string(), chat_id: v.string(), paused: v.boolean(), since: v.number() });

export interface PausedChat {
  chat: Chat;
  since: number;
}

export function pausesFolder(context: Context): string {
  return join(context.settings.paths.sessions, '.pauses');
}

function pausePath(context: Context, chat: Chat): string {
  return join(pausesFolder(context), `${chatFingerprint(chat)}.json`);
}

function readPause(context: Context, chat: Chat): { paused: boolean; since?: number } {
  const path = pausePath(context, chat);
  // The webhook asks this of every message, and nearly always there is no file.
  if (!existsSync(path)) return { paused: false };
  const { value, damage } = readJson(path, pauseSchema);
  return value ?? { paused: damage !== undefined };
}

export function isChatPaused(context: Context, chat: Chat): boolean {
  return readPause(context, chat).paused;
}

/** Returns a function that says whether the chat is paused, or has been at any time since this call. */
export function watchPause(context: Context, chat: Chat): () => boolean {
  const before = readPause(context, chat);
  return () => before.paused || readPause(context, chat).since !== before.since;
}

/** A damaged file also pauses its chat, but cannot be listed under `paused`, since the chat's name is unreadable. */
export function readPauses(context: Context): { paused: PausedChat[]; damaged: Damage[] } {
  const folder = pausesFolder(context);
  const files = namesIn(folder, '.json').map((name) => readJson(join(folder, name), pauseSchema));
  return {
    paused: files.flatMap(({ value }) =>
      value?.paused ? { chat: { channel: value.channel, chatId: value.chat_id }, since: value.since } : [],
    ),
    damaged: files.flatMap(({ damage }) => damage ?? []),
  };
}

/** Stops the agent from answering a chat's webhook messages, or lets it again. Returns whether that was a change. */
export async function setPaused(context: Context, chat: Chat, paused: boolean): Promise<boolean> {
  if (paused && !context.settings.sessions.enabled) {
    throw new Refusal('disabled', 'sessions disabled', 'Set MESSAGE_SESSIONS=1, so that what arrives is stored.');
  }
  const { value } = await updateJson(pausePath(context, chat), pauseSchema, (before, damage) => {
    if (!damage && (before?.paused ?? false) === paused) return undefined;
    const since = paused || !before ? context.now() : before.since;
    return { channel: chat.channel, chat_id: chat.chatId, paused, since };
  });
  return value !== undefined;
}

/** Returns whether the chat had ever been paused. */
export function forgetPause(context: Context, chat: Chat): boolean {
  return erase(pausePath(context, chat));
}
