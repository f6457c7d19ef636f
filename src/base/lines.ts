import pLimit, { type LimitFunction } from 'p-limit';

/** Within this process, work under one name is done in the order that it came. Different names go side by side. */
export class Lines {
  readonly #lines = new Map<string, { inOrder: LimitFunction; length: number }>();

  /** Counts the work that is under way too. */
  lengthOf(name: string): number {
    return this.#lines.get(name)?.length ?? 0;
  }

  async join<T>(name: string, work: () => Promise<T>): Promise<T> {
    const line = this.#lines.get(name) ?? { inOrder: pLimit(1), length: 0 };
    this.#lines.set(name, line);
    line.length++;
    try {
      return await line.inOrder(work);
    } finally {
      if (--line.length === 0) this.#lines.delete(name);
    }
  }
}
