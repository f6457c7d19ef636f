import pLimit, { type LimitFunction } from 'p-limit';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatIdentity } from '../chats/chat.ts';
import type { WebhookSettings } from './webhook-settings.ts';

/** One chat's messages go in order, and different chats side by side. No one chat can fill it. */
export class MessageQueue {
  readonly #lines = new Map<string, { inOrder: LimitFunction; held: number }>();
  readonly #inSlot: LimitFunction;
  #held = 0;

  constructor(private readonly limits: Pick<WebhookSettings, 'maxParallel' | 'maxQueue' | 'maxChatQueue'>) {
    this.#inSlot = pLimit(limits.maxParallel);
  }

  async run<T>(chat: Chat, work: () => Promise<T>): Promise<T> {
    const identity = chatIdentity(chat);
    const line = this.#lines.get(identity) ?? { inOrder: pLimit(1), held: 0 };
    if (line.held >= this.limits.maxChatQueue) throw new Refusal('busy', 'too many messages are waiting in this chat');
    if (this.#held >= this.limits.maxQueue) throw new Refusal('busy', 'too many messages are waiting');
    this.#lines.set(identity, line);
    line.held++;
    this.#held++;
    try {
      return await line.inOrder(() => this.#inSlot(work));
    } finally {
      this.#held--;
      if (--line.held === 0) this.#lines.delete(identity);
    }
  }
}
