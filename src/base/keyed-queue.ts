/** An in-process FIFO queue for each key. Work under different keys runs concurrently. */
export class KeyedQueue {
  readonly #queues = new Map<string, { last: Promise<unknown>; length: number }>();

  /** Includes the work that is running. */
  lengthOf(key: string): number {
    return this.#queues.get(key)?.length ?? 0;
  }

  async run<T>(key: string, work: () => Promise<T>): Promise<T> {
    const queue = this.#queues.get(key) ?? { last: Promise.resolve(), length: 0 };
    this.#queues.set(key, queue);
    queue.length++;
    const result = queue.last.then(work, work);
    queue.last = result;
    try {
      return await result;
    } finally {
      if (--queue.length === 0) this.#queues.delete(key);
    }
  }
}
