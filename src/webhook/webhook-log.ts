import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { appendToLog, entriesIn, logParts, logSize, readLog, readLogSlice } from '../base/files/event-log.ts';
import { ifPresent } from '../base/files/files.ts';
import { withLock } from '../base/files/lock.ts';
import { type Delivery, WEBHOOK_LIMITS } from './webhook.ts';

// Unauthorised requests have a log of their own, so that a flood of them cannot rotate real deliveries away.
// Failures and retries are copied to a third, so that a busy minute cannot rotate away what waits for a replay.

const LINE_BYTES_GUESS = 256;
const TROUBLE = /"outcome":"(?:failed|blocked|rejected)"|"replay_of":/;

function logPaths({ settings }: Context): Record<'deliveries' | 'strangers' | 'failures', string> {
  const { cache } = settings.paths;
  return {
    deliveries: join(cache, 'arka_webhook.deliveries.jsonl'),
    strangers: join(cache, 'arka_webhook.unauthorised.jsonl'),
    failures: join(cache, 'arka_webhook.failed.jsonl'),
  };
}

export function deliveryLogPaths(context: Context): string[] {
  return Object.values(logPaths(context));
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

function newestInLog(path: string, limit: number): Delivery[] {
  const [current, previous] = logParts(path);
  const found = newestIn(current, limit);
  return found.length < limit ? found.concat(newestIn(previous, limit - found.length)) : found;
}

/** Newest first. */
export function readDeliveries(context: Context, limit = Number.POSITIVE_INFINITY): Delivery[] {
  const { deliveries, strangers, failures } = logPaths(context);
  const recent = newestInLog(deliveries, limit);
  const ids = new Set(recent.map(({ id }) => id));
  const all =
    recent.length < limit ? recent.concat(newestInLog(failures, limit).filter(({ id }) => !ids.has(id))) : recent;
  // Merged without sorting: the log's order says which attempt was last, even if the clock has jumped.
  for (const stranger of newestInLog(strangers, limit).reverse()) {
    const place = all.findIndex(({ ts }) => ts <= stranger.ts);
    all.splice(place < 0 ? all.length : place, 0, stranger);
  }
  return all.slice(0, limit);
}

/**
 * Every failed or refused delivery, and every retry, newest first. The dashboard calls this on each change of the log,
 * so lines are filtered by a regex before they are parsed.
 */
export function troubledDeliveries(context: Context): Delivery[] {
  const { deliveries, failures } = logPaths(context);
  const troubles = [deliveries, failures].flatMap(logParts).flatMap((part) => {
    const lines = ifPresent(() => readFileSync(part, 'utf8'))?.split('\n') ?? [];
    return lines.filter((line) => TROUBLE.test(line)).reverse();
  });
  return entriesIn<Delivery>([...new Set(troubles)]);
}

export async function appendDelivery(context: Context, delivery: Delivery): Promise<void> {
  const { deliveries, strangers, failures } = logPaths(context);
  const line = lineOf(delivery);
  if (delivery.outcome === 'unauthorised') return appendToLog(strangers, line, WEBHOOK_LIMITS.strangerLogBytes);
  await appendToLog(deliveries, line, WEBHOOK_LIMITS.logBytes);
  if (delivery.outcome === 'failed' || delivery.replay_of) await appendToLog(failures, line, WEBHOOK_LIMITS.logBytes);
}

async function removeFrom(path: string, matches: (delivery: Delivery) => boolean): Promise<number> {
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

/** Returns how many lines were removed. */
export async function removeDeliveries(context: Context, matches: (delivery: Delivery) => boolean): Promise<number> {
  const { deliveries, failures } = logPaths(context);
  return (await removeFrom(failures, matches)) + (await removeFrom(deliveries, matches));
}
