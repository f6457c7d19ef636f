import type { Damage } from '../../base/files/damage.ts';
import { namesIn } from '../../base/files/files.ts';
import type { Loaded } from '../../base/files/json-file.ts';
import type { Listing } from '../../base/files/newest-first.ts';
import { breather } from '../../base/wait.ts';

interface Records<T> {
  folder: string;
  read(file: string): Loaded<T>;
  fileOf(item: T): string;
  timeOf(item: T): number;
}

/** A folder of records in memory. It starts from the newest few, and after one full read follows single files. */
export class FolderMirror<T> {
  readonly #items = new Map<string, T>();
  readonly #damaged = new Map<string, Damage>();
  /** Changes that the sorted list has not taken in yet. */
  readonly #stale = new Set<T>();
  readonly #fresh = new Set<T>();
  #sorted: readonly T[];
  #firstTotal: number | undefined;

  constructor(
    private readonly records: Records<T>,
    newest: Listing<T>,
  ) {
    this.#sorted = newest.items;
    for (const item of newest.items) this.#items.set(records.fileOf(item), item);
    for (const damage of newest.damaged) this.#damaged.set(damage.path.slice(records.folder.length + 1), damage);
    if (newest.total > this.total) this.#firstTotal = newest.total;
  }

  get isWhole(): boolean {
    return this.#firstTotal === undefined;
  }

  get total(): number {
    return this.#firstTotal ?? this.#items.size + this.#damaged.size;
  }

  get damaged(): Damage[] {
    return [...this.#damaged.values()];
  }

  /** Newest first. The same array until something changes. */
  get items(): readonly T[] {
    if (this.#stale.size + this.#fresh.size === 0) return this.#sorted;
    const { timeOf } = this.records;
    const kept = this.#stale.size > 0 ? this.#sorted.filter((item) => !this.#stale.has(item)) : this.#sorted;
    // Nearly in order already, which the sort takes in linear time.
    this.#sorted = [...this.#fresh].concat(kept).sort((a, b) => timeOf(b) - timeOf(a));
    this.#stale.clear();
    this.#fresh.clear();
    return this.#sorted;
  }

  /** With `isSame`, a record that has not changed keeps its identity. */
  reread(file: string, isSame?: (before: T, after: T) => boolean): void {
    const before = this.#items.get(file);
    const { value, damage } = this.records.read(file);
    if (before && value && isSame?.(before, value)) return;
    if (before && !this.#fresh.delete(before)) this.#stale.add(before);
    this.#items.delete(file);
    this.#damaged.delete(file);
    if (damage) this.#damaged.set(file, damage);
    if (value === undefined) return;
    this.#items.set(file, value);
    this.#fresh.add(value);
  }

  /** Reads every file, those in memory first, and lets keys through meanwhile. */
  async readAll(signal?: AbortSignal): Promise<void> {
    const breathe = breather();
    const files = new Set([...this.#items.keys(), ...this.#damaged.keys(), ...namesIn(this.records.folder, '.json')]);
    for (const file of files) {
      await breathe();
      if (signal?.aborted) return;
      this.reread(file);
    }
    this.#firstTotal = undefined;
  }
}
