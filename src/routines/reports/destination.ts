import { readChatName } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { type Chat, chatOf, refuseSecretName } from '../../chats/chat.ts';

/** The chat that a routine's `to` names. */
export function destinationOf({ settings }: Context, to: string): Chat {
  const name = readChatName(to);
  if (!name || /[*\p{Cc}]/u.test(to.trim())) {
    const hint = 'Write it as CHANNEL:CHAT_ID, like telegram:987654321.';
    throw new Refusal('usage', 'the chat to send to must be one chat, with its channel', hint);
  }
  const chat = chatOf(name.channel, name.chatId);
  refuseSecretName(chat, settings.secrets);
  return chat;
}
