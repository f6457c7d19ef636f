import type { Chat } from '../../domain/chat.ts';
import type { DeliveryResult } from '../../domain/webhook.ts';
import type { Context } from '../context.ts';
import { callServer } from './call-server.ts';

export const TEST_CHAT: Chat = { channel: 'webhook', chatId: 'test' };

/** A real POST to the running server. */
export function sendTestMessage(context: Context, text: string, chat: Chat = TEST_CHAT): Promise<DeliveryResult> {
  return callServer(context, '/v1/inbox', { source: chat.channel, chat_id: chat.chatId, text });
}
