import { LIMITS } from '../base/limits.ts';
import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import type { Settings } from '../base/settings/settings.ts';
import { fingerprint, firstChars, longerThan } from '../base/text.ts';

/** A conversation, named as its bridge or user names it. */
export interface Chat {
  readonly channel: string;
  readonly chatId: string;
}

export function chatOf(channel: string | undefined, chatId: string | undefined): Chat {
  const chat = { channel: channel?.trim() || 'cli', chatId: chatId?.trim() || 'default' };
  if (longerThan(chat.channel, LIMITS.idChars) || longerThan(chat.chatId, LIMITS.idChars)) {
    throw new Refusal('too_large', 'channel or chat id too long', `Each may have up to ${LIMITS.idChars} characters.`);
  }
  return chat;
}

/** A chat's name appears in file names, lists and logs, where a key could not be masked. */
export function refuseSecretName({ channel, chatId }: Chat, secrets: readonly string[]): void {
  if (masked(channel, secrets) === channel && masked(chatId, secrets) === chatId) return;
  throw new Refusal('invalid', 'the channel or chat id holds a key or token', 'Nothing was stored. Use another name.');
}

/** Equal exactly when two names mean one chat. Unlike the key, it loses nothing. */
export function chatIdentity(chat: Chat): string {
  return JSON.stringify([chat.channel.trim().toLowerCase() || 'cli', chat.chatId.trim() || 'default']);
}

export function chatFingerprint(chat: Chat): string {
  return fingerprint(chatIdentity(chat));
}

const fileSafe = (text: string): string => text.replace(/[^\w.@-]/gu, '_');

/** Python Arka's key. Different chats can share one. */
export function chatKey(chat: Chat): string {
  return `${firstChars(chat.channel.toLowerCase(), 32)}:${fileSafe(firstChars(chat.chatId, 64))}`;
}

export function sharedFile(chat: Chat): string {
  return `${fileSafe(chatKey(chat))}.json`;
}

/** The two names that a chat may be stored under: Python Arka's, or a suffixed one if another chat has taken that. */
export function chatNames(chat: Chat): Record<'shared' | 'own', { key: string; file: string }> {
  const key = chatKey(chat);
  const suffix = `~${chatFingerprint(chat)}`;
  return {
    shared: { key, file: sharedFile(chat) },
    own: { key: key + suffix.slice(0, 7), file: `${fileSafe(key)}${suffix}.json` },
  };
}

/** `channel:chat`, or a chat id alone. The id may hold colons of its own. */
export function parseChatLabel(label: string): Chat {
  const colon = label.indexOf(':');
  return colon < 0 ? chatOf('cli', label) : chatOf(label.slice(0, colon), label.slice(colon + 1));
}

/** The chat that `ask` uses unless told otherwise. */
export function defaultChat({ variables }: Settings): Chat {
  return chatOf(variables.text('MESSAGE_SESSION_CHANNEL'), variables.text('MESSAGE_SESSION_CHAT_ID'));
}

/** How people see a chat: `channel:id` with its real id, on one line. `parseChatLabel` reads it back. */
export function chatLabel(chat: Chat): string {
  return `${chat.channel.toLowerCase()}:${chat.chatId}`.replace(/[\n\t]/g, (control) =>
    control === '\n' ? '^J' : '^I',
  );
}
