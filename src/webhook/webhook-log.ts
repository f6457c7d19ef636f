import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { appendToLog, entriesIn, logParts, logSize, readLog, readLogSlice } from '../base/files/event-log.ts';
import { ifPresent } from '../base/files/files.ts';
import { withLock } from '../base/files/lock.ts';
import { type Delivery, WEBHOOK_LIMITS } from './webhook.ts';

// Unauthorised requests have a log of their own, so that no number of them costs a real delivery its line.

const LINE_BYTES_GUESS = 256;
const TROUBLE = /"outcome":"(?:failed|blocked|rejected)"|"replay_of":/;

export function webhookLogPaths(cache: string): Record<'deliveries' | 'strangers', string> {
  return {
    deliveries: join(cache, 'arka_webhook.deliveries.jsonl'),
    strangers: join(cache, 'arka_webhook.unauthorised.jsonl'),
  };
}

const lineOf = (delivery: Delivery): string => `${JSON.stringify(delivery)}\n`;

/** Reads only as much of the file's end as it takes. */
function newestIn(path: string, limit: number): Delivery[] {
  const size = logSize(path);
  for (let bytes = Math.min(size, (limit + 1) * LINE_BYTES_GUESS); ; bytes = Math.min(size, bytes * 4)) {
    const { entries } = readLogSlice<Delivery>(path, size - bytes, Math.max(1, bytes));
    if (entries.length >= limit || bytes === size) return entries.reverse().slice(0, limit);
  }
}

/** Newest first. */
export function newestDeliveries(cache: string, limit: number): Delivery[] {
  const newest = (path: string): Delivery[] =>
    logParts(path).reduce<Delivery[]>(
      (found, part) => (found.length < limit ? found.concat(newestIn(part, limit - found.length)) : found),
      [],
    );
  const { deliveries, strangers } = webhookLogPaths(cache);
  const all = newest(deliveries);
  // Not a sort: the order of the deliveries tells which try was the last, whatever the clock did.
  for (const stranger of newest(strangers).reverse()) {
    const place = all.findIndex(({ ts }) => ts <= stranger.ts);
    all.splice(place < 0 ? all.length : place, 0, stranger);
  }
  return all.slice(0, limit);
}

/**
 * Every delivery that failed or was refused, and every later try at one, newest first. Lines are picked before they
 * are parsed, since a dashboard asks at each change of a log in which they are few.
 */
export function troubledDeliveries(cache: string): Delivery[] {
  return logParts(webhookLogPaths(cache).deliveries).flatMap((part) => {
    const lines = ifPresent(() => readFileSync(part, 'utf8'))?.split('\n') ?? [];
    return entriesIn<Delivery>(lines.filter((line) => TROUBLE.test(line))).reverse();
  });
}

export function appendDelivery(cache: string, delivery: Delivery): Promise<void> {
  const { deliveries, strangers } = webhookLogPaths(cache);
  return delivery.outcome === 'unauthorised'
    ? appendToLog(strangers, lineOf(delivery), WEBHOOK_LIMITS.strangerLogBytes)
    : appendToLog(deliveries, lineOf(delivery), WEBHOOK_LIMITS.logBytes);
}

/** Gives how many lines went. */
export async function removeDeliveries(cache: string, matches: (delivery: Delivery) => boolean): Promise<number> {
  const path = webhookLogPaths(cache).deliveries;
  if (logParts(path).every((part) => logSize(part) === 0)) return 0;
  return withLock(path, (lock) => {
    let removed = 0;
    for (const part of logParts(path)) {
      const all = [...readLog<Delivery>(part)];
      const kept = all.filter((delivery) => !matches(delivery));
      if (kept.length < all.length) lock.write(part, kept.map(lineOf).join(''));
      removed += all.length - kept.length;
    }
    return removed;
  });
}
