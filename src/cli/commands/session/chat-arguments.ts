import { shellWord } from '../../../base/text.ts';
import { type Chat, chatLabel, chatOf } from '../../../chats/chat.ts';
import { findNamesake } from '../../../chats/read-session.ts';
import type { Call } from '../../call.ts';
import { stdout, warn } from '../../output.ts';

export const CHAT = ['CHANNEL', 'CHAT_ID'];

export const chatIn = (call: Call): Chat => chatOf(call.arg('CHANNEL'), call.arg('CHAT_ID'));

/** A terminal gets the chat's real id, which commands accept. A pipe gets Python Arka's key, for scripts. */
export const nameOf = (key: string, chat: Chat): string => (stdout.isTerminal ? chatLabel(chat) : key);

/** Python Arka's keys are lossy, so a name copied from a list may not be the chat's real id. Suggests the real one. */
export function pointToNamesake(call: Call): void {
  const other = findNamesake(call.context, chatIn(call));
  warn(other && `The chat that is listed under this name is: ${shellWord(other.channel)} ${shellWord(other.chatId)}`);
}
