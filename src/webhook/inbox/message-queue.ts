import pLimit, { type LimitFunction } from 'p-limit';
import { KeyedQueue } from '../../base/keyed-queue.ts';
import { Refusal } from '../../base/refusal.ts';
import { type Chat, chatIdentity } from '../../chats/chat.ts';
import type { WebhookSettings } from '../webhook-settings.ts';

export type QueueLimits = Pick<WebhookSettings, 'maxParallel' | 'maxQueue' | 'maxChatQueue'>;

/** One chat's messages go in order, and different chats side by side. No one chat can fill it. */
export class MessageQueue {
  /** Limits how many engines run at once. */
  readonly inSlot: LimitFunction;
  readonly #chats = new KeyedQueue();
  #held = 0;

  constructor(private readonly limits: QueueLimits) {
    this.inSlot = pLimit(limits.maxParallel);
  }

  /** Queues `work` behind the chat's earlier messages, or refuses if the queue is full. `arrive` runs at once. */
  async run<T>(chat: Chat, arrive: (mustWait: boolean) => Promise<void>, work: () => Promise<T>): Promise<T> {
    const identity = chatIdentity(chat);
    const ahead = this.#chats.lengthOf(identity);
    if (ahead >= this.limits.maxChatQueue) throw new Refusal('busy', 'too many messages are waiting in this chat');
    if (this.#held >= this.limits.maxQueue) throw new Refusal('busy', 'too many messages are waiting');
    this.#held++;
    try {
      const arrived = arrive(ahead > 0 || this.#held > this.limits.maxParallel);
      const inTurn = async (): Promise<T> => {
        await arrived;
        // Yield once, so that the previous message's response is sent before this one's work starts.
        if (ahead > 0) await new Promise(setImmediate);
        return work();
      };
      const [, result] = await Promise.all([arrived, this.#chats.run(identity, inTurn)]);
      return result;
    } finally {
      this.#held--;
    }
  }
}
