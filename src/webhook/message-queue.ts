import { Refusal } from '../base/refusal.ts';
import { type Chat, chatIdentity } from '../chats/chat.ts';
import type { WebhookSettings } from './webhook-settings.ts';

/** One chat's messages go in order, and different chats side by side. No one chat can fill it. */
export class MessageQueue {
  readonly #chats = new Map<string, { held: number; last: Promise<unknown> }>();
  readonly #waitingForSlot: (() => void)[] = [];
  #held = 0;
  #running = 0;

  constructor(private readonly limits: Pick<WebhookSettings, 'maxParallel' | 'maxQueue' | 'maxChatQueue'>) {}

  async run<T>(chat: Chat, work: () => Promise<T>): Promise<T> {
    const identity = chatIdentity(chat);
    const line = this.#chats.get(identity) ?? { held: 0, last: Promise.resolve() };
    if (line.held >= this.limits.maxChatQueue) throw new Refusal('busy', 'too many messages are waiting in this chat');
    if (this.#held >= this.limits.maxQueue) throw new Refusal('busy', 'too many messages are waiting');
    this.#chats.set(identity, line);
    line.held++;
    this.#held++;
    const result = line.last.then(() => this.#inSlot(work));
    line.last = result.catch(() => {});
    try {
      return await result;
    } finally {
      this.#held--;
      if (--line.held === 0) this.#chats.delete(identity);
    }
  }

  async #inSlot<T>(work: () => Promise<T>): Promise<T> {
    if (this.#running < this.limits.maxParallel) this.#running++;
    else await new Promise<void>((resolve) => this.#waitingForSlot.push(resolve));
    try {
      return await work();
    } finally {
      const next = this.#waitingForSlot.shift();
      if (next) next();
      else this.#running--;
    }
  }
}
