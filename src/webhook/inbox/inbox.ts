import type { Context } from '../../base/context.ts';
import { randomId } from '../../base/text.ts';
import { ChatAllowance } from './chat-allowance.ts';
import { MessageQueue, type QueueLimits } from './message-queue.ts';

/** The state that all the messages handled by one process share. */
export class Inbox {
  readonly queue: MessageQueue;
  readonly allowance: ChatAllowance;
  /** Marks the processes of all its engines, so that they can be ended if this process is killed. */
  readonly job: string = `webhook-${randomId()}`;
  readonly #underWay = new Map<string, Promise<unknown>>();

  /** `signal` cancels the answers that are under way. */
  constructor(
    context: Context,
    limits: QueueLimits,
    readonly signal?: AbortSignal,
  ) {
    this.queue = new MessageQueue(limits);
    this.allowance = new ChatAllowance(context);
  }

  /** A retry that arrives during the first attempt waits for it to end, and then finds its receipt. */
  async oneAtATime<T>(requestId: string, attempt: () => Promise<T>): Promise<T> {
    while (this.#underWay.has(requestId)) await this.#underWay.get(requestId)?.catch(() => {});
    const result = attempt().finally(() => this.#underWay.delete(requestId));
    this.#underWay.set(requestId, result);
    return result;
  }
}
