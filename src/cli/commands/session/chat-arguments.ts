import { shellWord } from '../../../base/text.ts';
import { type Chat, chatLabel, chatOf } from '../../../chats/chat.ts';
import { findNamesake } from '../../../chats/read-session.ts';
import type { Call } from '../../call.ts';
import { stdout, warn } from '../../output.ts';

export const CHAT = ['CHANNEL', 'CHAT_ID'];

export const chatIn = (call: Call): Chat => chatOf(call.arg('CHANNEL'), call.arg('CHAT_ID'));

/** People get a chat's real id, which commands take. Programs get Python Arka's key. */
export const nameOf = (key: string, chat: Chat): string => (stdout.isTerminal ? chatLabel(chat) : key);

/** Python Arka's keys lose characters, so a name copied from a list may not be the chat's real one. */
export function pointToNamesake(call: Call): void {
  const other = findNamesake(call.context, chatIn(call));
  warn(other && `The chat that is listed under this name is: ${shellWord(other.channel)} ${shellWord(other.chatId)}`);
}
