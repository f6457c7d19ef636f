import type { Chat } from '../chats/chat.ts';
import { type Delivery, requestIdOf } from './webhook.ts';

/**
 * The messages whose latest try failed, oldest first, unless the person has replied in that chat since. `troubles` is
 * newest first, as `troubledDeliveries` gives it.
 */
export function unansweredIn(troubles: readonly Delivery[], repliedAt: (chat: Chat) => number | undefined): Delivery[] {
  const tries = troubles.filter(({ outcome }) => outcome !== 'rejected');
  const latest = new Map(tries.toReversed().map((delivery) => [requestIdOf(delivery), delivery]));
  return [...latest.values()]
    .filter(({ outcome, text }) => outcome === 'failed' && text)
    .filter(({ channel = '', chat_id: chatId = '', ts }) => (repliedAt({ channel, chatId }) ?? 0) <= ts);
}
