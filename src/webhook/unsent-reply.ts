import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { randomId } from '../base/text.ts';
import type { Chat } from '../chats/chat.ts';
import { keepUnsent } from '../chats/outbox/hand-over.ts';
import { readReceipt, writeReceipt } from './inbox/receipts.ts';
import { recordDelivery } from './record-delivery.ts';
import { readDeliveries, troubledDeliveries } from './webhook-log.ts';

/** A reply that a bridge got in a response, and could not pass on. */
export interface UnsentReply {
  chat: Chat;
  deliveryId: string;
  text: string;
  error: string;
}

/**
 * Logs the failure, and has the reply wait for the person like any outgoing message that failed. If the outbox is full,
 * it waits in its receipt instead, where a replay finds it.
 */
export async function takeBackReply(context: Context, { chat, deliveryId, text, error }: UnsentReply): Promise<void> {
  // A reply's turn has the id of the first try.
  const key = troubledDeliveries(context).find(({ id }) => id === deliveryId)?.replay_of ?? deliveryId;
  const detail = `the bridge could not send the reply: ${error}`;
  const failure = { id: randomId(), chat, replay_of: key, status: 200, ms: 0, outcome: 'failed', detail } as const;
  try {
    const isNew = await keepUnsent(context, chat, { key, text, error });
    if (isNew) await recordDelivery(context, { ...failure, reply_went: 'outbox' });
  } catch (cause) {
    if (!(cause instanceof Refusal)) throw cause;
    const { paths, secrets } = context.settings;
    const receipt = { ...readReceipt(paths.cache, chat, key), reply: masked(text, secrets), unsent: true };
    await writeReceipt(paths.cache, chat, key, receipt);
    const question = readDeliveries(context).find(({ id }) => id === deliveryId)?.text;
    await recordDelivery(context, { ...failure, detail: `${detail}, and ${cause.message}`, text: question });
  }
}
