import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { logSize, readLogSlice } from '../../base/files/event-log.ts';
import { saveJson } from '../../base/files/json-file.ts';
import { dayPath, type Entry, recordedDays } from './ledger.ts';
import { GROUPINGS, type Grouping, Sums } from './sums.ts';

/** Saving is skipped until this much of the logs is uncached, as less is faster to read again. */
const WORTH_SAVING_BYTES = 32 * 1024;
/** Raises that threshold, as saving takes longer with more keys. */
const BYTES_PER_KEY = 10;
const SLICE_BYTES = 64 * 1024;

/** A period is a prefix of the days that it covers: `2027-01-31`, `2027-01`, or this. */
export const ALL_TIME = '';

/**
 * The sums of one period, and the offset in each day's log that they reach. They are saved as a cache, so that a reader
 * adds only the lines after those offsets. Any saved copy is valid, and a damaged one is rebuilt.
 */
export class Tally {
  sums = new Sums();
  #read: Record<string, number> = {};
  #unsaved = 0;
  readonly #path: string;

  constructor(
    readonly folder: string,
    readonly period: string,
    private readonly by: Grouping,
  ) {
    this.#path = join(folder, '.sums', `${period || 'all'}.${by}`);
    try {
      const { read, keys, numbers } = JSON.parse(readFileSync(this.#path, 'utf8'));
      this.sums = new Sums(keys, numbers);
      this.#read = { ...read };
    } catch {
      // Start from the logs.
    }
  }

  /** Reads what has been logged since, and says whether there was any. */
  catchUp(days?: string[]): boolean {
    const isOneDay = this.period.length > 'YYYY-MM'.length;
    const ours = (days ?? (isOneDay ? [this.period] : recordedDays(this.folder))).filter((day) =>
      day.startsWith(this.period),
    );
    const sizes = new Map(ours.map((day) => [day, logSize(dayPath(this.folder, day))]));
    const before = this.#unsaved;
    const wasCut = Object.entries(this.#read).some(([day, end]) => !(end <= (sizes.get(day) ?? 0)));
    if (wasCut) {
      this.sums = new Sums();
      this.#read = {};
    }
    for (const [day, size] of sizes) {
      for (let start = this.#read[day] ?? 0; start < size; ) {
        const { entries, end } = readLogSlice<Entry>(dayPath(this.folder, day), start, SLICE_BYTES);
        if (end === start) break;
        for (const entry of entries) this.sums.take(entry, day, this.by);
        this.#unsaved += end - start;
        this.#read[day] = end;
        start = end;
      }
    }
    return wasCut || this.#unsaved > before;
  }

  save(): void {
    if (this.#unsaved < WORTH_SAVING_BYTES + this.sums.keys.length * BYTES_PER_KEY) return;
    this.#unsaved = 0;
    const { keys, numbers } = this.sums;
    try {
      saveJson(this.#path, { read: this.#read, keys, numbers }, { flush: false });
    } catch {
      // A folder that cannot be written can still be read, only more slowly.
    }
  }
}

export function sumsOf(
  folder: string,
  period: string,
  by: Grouping,
  how: { days?: string[]; onlyLooks?: boolean } = {},
): Sums {
  const tally = new Tally(folder, period, by);
  tally.catchUp(how.days);
  if (!how.onlyLooks) tally.save();
  return tally.sums;
}

/** Writers call this now and then, so that no reader has far to catch up. */
export function saveSums(folder: string, day: string): void {
  const days = recordedDays(folder);
  for (const period of [day, day.slice(0, 7), ALL_TIME])
    for (const by of GROUPINGS) sumsOf(folder, period, by, { days });
}
