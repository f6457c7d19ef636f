import type { Context } from '../base/context.ts';
import type { Chat } from '../chats/chat.ts';
import { callServer } from './call-server.ts';
import type { DeliveryResult } from './webhook.ts';

export const TEST_CHAT: Chat = { channel: 'webhook', chatId: 'test' };

/** A real POST to the running server. */
export function sendTestMessage(context: Context, text: string, chat: Chat = TEST_CHAT): Promise<DeliveryResult> {
  return callServer(context, '/v1/inbox', { source: chat.channel, chat_id: chat.chatId, text });
}
