import type { Context } from '../base/context.ts';
import { randomId } from '../base/text.ts';
import type { Chat } from '../chats/chat.ts';
import { keepUnsent } from '../chats/outbox/hand-over.ts';
import { recordDelivery } from './record-delivery.ts';
import { troubledDeliveries } from './webhook-log.ts';

/** A reply that a bridge got in a response, and could not pass on. */
export interface UnsentReply {
  chat: Chat;
  deliveryId: string;
  text: string;
  error: string;
}

/** Logs the failure, and has the reply wait for the person like any outgoing message that failed. */
export async function takeBackReply(context: Context, { chat, deliveryId, text, error }: UnsentReply): Promise<void> {
  // A reply's turn has the id of the first try.
  const key = troubledDeliveries(context).find(({ id }) => id === deliveryId)?.replay_of ?? deliveryId;
  if (!(await keepUnsent(context, chat, { key, text, error }))) return;
  const verdict = {
    outcome: 'failed',
    detail: `the bridge could not send the reply: ${error}`,
    reply_went: 'outbox',
  } as const;
  await recordDelivery(context, { id: randomId(), chat, replay_of: key, status: 200, ms: 0, ...verdict });
}
