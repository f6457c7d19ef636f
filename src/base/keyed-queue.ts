import pLimit, { type LimitFunction } from 'p-limit';

/** An in-process FIFO queue for each key. Work under different keys runs concurrently. */
export class KeyedQueue {
  readonly #queues = new Map<string, { inOrder: LimitFunction; length: number }>();

  /** Includes the work that is running. */
  lengthOf(key: string): number {
    return this.#queues.get(key)?.length ?? 0;
  }

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(key) ?? { inOrder: pLimit(1), length: 0 };
    this.#queues.set(key, queue);
    queue.length++;
    try {
      return await queue.inOrder(work);
    } finally {
      if (--queue.length === 0) this.#queues.delete(key);
    }
  }
}
