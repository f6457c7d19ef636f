import { readSync, statSync } from 'node:fs';
import type { Damage } from './damage.ts';
import { namesIn, withFile } from './files.ts';
import type { Loaded } from './json-file.ts';

export interface Listing<T> {
  items: T[];
  /** Files in the folder, read or not. */
  total: number;
  /** Those among the files read that could not be used. */
  damaged: Damage[];
}

/** The kernel stamps files from a coarser clock than the one that we read. */
const CLOCK_SLACK_SECONDS = 0.05;
const NUMBER_BYTES = 32;

/** In seconds, and 0 for a file that is gone. */
export function modifiedAt(path: string): number {
  return (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;
}

/** The newest first. `changed` is a file's `ctimeMs`. */
export function jsonFilesByAge(folder: string): { name: string; modified: number; changed: number }[] {
  return namesIn(folder, '.json')
    .map((name) => {
      const stats = statSync(`${folder}/${name}`, { throwIfNoEntry: false });
      return { name, modified: (stats?.mtimeMs ?? 0) / 1000, changed: stats?.ctimeMs ?? 0 };
    })
    .sort((a, b) => b.modified - a.modified);
}

/**
 * The `limit` records of a folder with the latest time in `field`. A file is never older than the time inside it,
 * so the scan goes from the newest file down and stops once no file left can make the list.
 */
export function newestFirst<T>(
  folder: string,
  limit: number,
  order: { field: string; timeOf: (item: T) => number },
  read: (name: string) => Loaded<T>,
): Listing<T> {
  const files = jsonFilesByAge(folder);
  const damaged: Damage[] = [];
  let items: T[] = [];
  let cutoff = Number.NEGATIVE_INFINITY;
  const trim = (): void => {
    items = items.sort((a, b) => order.timeOf(b) - order.timeOf(a)).slice(0, limit);
    const last = items[limit - 1];
    if (last) cutoff = order.timeOf(last);
  };
  const label = Buffer.from(`\n  "${order.field}": `);
  // After a copy or a restore every file looks new. A glance at the time then saves parsing most of them.
  const tooOld = (name: string): boolean => items.length >= limit && glance(`${folder}/${name}`, label) < cutoff;

  for (const { name, modified } of files) {
    if (modified + CLOCK_SLACK_SECONDS < cutoff) break;
    if (tooOld(name)) continue;
    const { value, damage } = read(name);
    if (damage) damaged.push(damage);
    if (value !== undefined && items.push(value) % limit === 0) trim();
  }
  trim();
  return { items, total: files.length, damaged };
}

/** Shared by all glances. A file that fills it is read in full. */
const glanced = Buffer.allocUnsafe(1024 * 1024);

/** The number after `label`, found without decoding the file. NaN means that it must be read in full. */
function glance(path: string, label: Buffer): number {
  try {
    const size = withFile(path, 'r', (descriptor) => readSync(descriptor, glanced));
    const bytes = glanced.subarray(0, size < glanced.length ? size : 0);
    const start = bytes.lastIndexOf(label) + label.length;
    return start < label.length ? Number.NaN : Number.parseFloat(bytes.toString('latin1', start, start + NUMBER_BYTES));
  } catch {
    return Number.NaN;
  }
}
