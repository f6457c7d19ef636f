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

/** An in-memory copy of a folder of records. It starts with the newest few, and after `readAll` is updated per file. */
export class FolderMirror<T> {
  readonly #items = new Map<string, T>();
  readonly #damaged = new Map<string, Damage>();
  /** Removals and additions that `#sorted` does not reflect yet. */
  readonly #removed = new Set<T>();
  readonly #added = new Set<T>();
  #sorted: readonly T[];
  /** The folder's file count at the start. Undefined once every file has been read. */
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
    if (this.#removed.size + this.#added.size === 0) return this.#sorted;
    const { timeOf } = this.records;
    const kept = this.#removed.size > 0 ? this.#sorted.filter((item) => !this.#removed.has(item)) : this.#sorted;
    // Nearly in order already, which the sort takes in linear time.
    this.#sorted = [...this.#added].concat(kept).sort((a, b) => timeOf(b) - timeOf(a));
    this.#removed.clear();
    this.#added.clear();
    return this.#sorted;
  }

  /** With `isSame`, a record that has not changed keeps its identity. */
  reread(file: string, isSame?: (before: T, after: T) => boolean): void {
    const before = this.#items.get(file);
    const { value, damage } = this.records.read(file);
    if (before && value && isSame?.(before, value)) return;
    if (before && !this.#added.delete(before)) this.#removed.add(before);
    this.#items.delete(file);
    this.#damaged.delete(file);
    if (damage) this.#damaged.set(file, damage);
    if (value === undefined) return;
    this.#items.set(file, value);
    this.#added.add(value);
  }

  /** Reads every file, starting with those on screen, and yields to the event loop so that keys stay responsive. */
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
