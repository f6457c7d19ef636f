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

/** File mtimes come from a coarser clock than Date.now(), and can lag slightly behind it. */
const CLOCK_SLACK_SECONDS = 0.05;
const NUMBER_BYTES = 32;

/** In seconds, and 0 for a file that is gone. */
export function modifiedAt(path: string): number {
  return (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;
}

/** The newest first. */
export function jsonFilesByAge(
  folder: string,
  names: string[] = namesIn(folder, '.json'),
): { name: string; modified: number }[] {
  return names
    .map((name) => ({ name, modified: modifiedAt(`${folder}/${name}`) }))
    .sort((a, b) => b.modified - a.modified);
}

/**
 * The `limit` records in a folder with the latest time in `field`. A file's mtime is never earlier than that time, so
 * the scan goes by descending mtime and stops once no remaining file can qualify.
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
  // After a copy or a restore every mtime is recent. Peeking at the field then saves parsing most files.
  const tooOld = (name: string): boolean => items.length >= limit && peekNumber(`${folder}/${name}`, label) < cutoff;

  for (const { name, modified } of files) {
    if (modified + CLOCK_SLACK_SECONDS < cutoff) break;
    if (tooOld(name)) continue;
    const { value, damage } = read(name);
    if (damage) damaged.push(damage);
    if (value === undefined) continue;
    items.push(value);
    if (items.length % limit === 0) trim();
  }
  trim();
  return { items, total: files.length, damaged };
}

/** Shared by all calls. A file that does not fit is not peeked at. */
const peekBuffer = Buffer.allocUnsafe(1024 * 1024);

/** The number after `label`, found without decoding the file. NaN means that it must be read in full. */
function peekNumber(path: string, label: Buffer): number {
  try {
    const size = withFile(path, 'r', (descriptor) => readSync(descriptor, peekBuffer));
    const bytes = peekBuffer.subarray(0, size < peekBuffer.length ? size : 0);
    const start = bytes.lastIndexOf(label) + label.length;
    return start < label.length ? Number.NaN : Number.parseFloat(bytes.toString('latin1', start, start + NUMBER_BYTES));
  } catch {
    return Number.NaN;
  }
}
