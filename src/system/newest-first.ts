import { readFileSync, statSync } from 'node:fs';
import type { Damage } from '../domain/damage.ts';
import { namesIn } from './files.ts';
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

export function jsonFilesByAge(folder: string): { name: string; modified: number }[] {
  return namesIn(folder, '.json')
    .map((name) => ({
      name,
      modified: (statSync(`${folder}/${name}`, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000,
    }))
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
  const timeField = new RegExp(`^ {2}"${order.field}": ([\\d.]+),?$`, 'm');
  // After a copy or a restore every file looks new. A glance at the time then saves parsing most of them.
  const tooOld = (name: string): boolean => items.length >= limit && glance(`${folder}/${name}`, timeField) < cutoff;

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

/** NaN when it cannot tell, which leaves the verdict to a full read. */
function glance(path: string, timeField: RegExp): number {
  try {
    return Number(timeField.exec(readFileSync(path, 'utf8'))?.[1]);
  } catch {
    return Number.NaN;
  }
}
