import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../../base/refusal.ts';
import { type Chat, chatIdentity } from '../../chats/chat.ts';
import type { WebhookSettings } from '../webhook-settings.ts';

export type QueueLimits = Pick<WebhookSettings, 'maxParallel' | 'maxQueue' | 'maxChatQueue'>;

/** One chat's messages go in order, and different chats side by side. No one chat can fill it. */
export class MessageQueue {
  /** Engines take turns in here, so that only so many run at once. */
  readonly inSlot: LimitFunction;
  readonly #lines = new Map<string, { inOrder: LimitFunction; held: number }>();
  #held = 0;

  constructor(private readonly limits: QueueLimits) {
    this.inSlot = pLimit(limits.maxParallel);
  }

  /** Takes a place in the chat's line, or refuses. `arrive` runs at once, and `work` when its turn has come. */
  async run<T>(chat: Chat, arrive: (mustWait: boolean) => Promise<void>, work: () => Promise<T>): Promise<T> {
    const identity = chatIdentity(chat);
    const line = this.#lines.get(identity) ?? { inOrder: pLimit(1), held: 0 };
    if (line.held >= this.limits.maxChatQueue) throw new Refusal('busy', 'too many messages are waiting in this chat');
    if (this.#held >= this.limits.maxQueue) throw new Refusal('busy', 'too many messages are waiting');
    this.#lines.set(identity, line);
    line.held++;
    this.#held++;
    try {
      const arrived = arrive(line.held > 1 || this.#held > this.limits.maxParallel);
      const [, result] = await Promise.all([arrived, line.inOrder(() => arrived.then(work))]);
      return result;
    } finally {
      this.#held--;
      if (--line.held === 0) this.#lines.delete(identity);
    }
  }
}
