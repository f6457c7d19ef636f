/** Keeps the values that were set last, up to a total size. */
export class RecentCache<Value> {
  readonly #entries = new Map<string, { value: Value; size: number }>();
  #size = 0;

  constructor(private readonly maxSize: number) {}

  get(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  /** A value that is larger than the whole cache is not kept. */
  set(key: string, value: Value, size: number): void {
    this.#drop(key);
    if (size > this.maxSize) return;
    this.#entries.set(key, { value, size });
    this.#size += size;
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= this.maxSize) break;
      this.#drop(oldest);
    }
  }

  #drop(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}
