import { join } from 'node:path';
import { LogWriter, logSize, readLog, readLogSlice } from '../base/files/event-log.ts';
import { type Lock, withLock } from '../base/files/lock.ts';
import { type Delivery, WEBHOOK_LIMITS } from './webhook.ts';

// The delivery log. Appends take its lock too, so that none is lost while another process rewrites it.

const LINE_BYTES_GUESS = 256;

export function webhookLogPath(cache: string): string {
  return join(cache, 'arka_webhook.deliveries.jsonl');
}

const lineOf = (delivery: Delivery): string => `${JSON.stringify(delivery)}\n`;

/** Newest first. Reads only as much of the file's end as it takes. */
export function newestDeliveries(cache: string, limit: number): Delivery[] {
  const path = webhookLogPath(cache);
  const size = logSize(path);
  for (let bytes = Math.min(size, (limit + 1) * LINE_BYTES_GUESS); ; bytes = Math.min(size, bytes * 4)) {
    const { entries } = readLogSlice<Delivery>(path, size - bytes, Math.max(1, bytes));
    if (entries.length >= limit || bytes === size) return entries.reverse().slice(0, limit);
  }
}

/** Unauthorised requests have an allowance of their own, so no number of them costs a real delivery its line. */
function trim(lock: Lock, path: string, maxBytes: number): void {
  const kept: string[] = [];
  let [bytes, unauthorised] = [0, 0];
  for (const delivery of [...readLog<Delivery>(path)].reverse()) {
    const line = lineOf(delivery);
    if (delivery.outcome === 'unauthorised') {
      if (++unauthorised <= WEBHOOK_LIMITS.unauthorisedLines) kept.push(line);
    } else if (bytes < maxBytes) {
      bytes += Buffer.byteLength(line);
      kept.push(line);
    }
  }
  lock.write(path, kept.reverse().join(''));
}

/** Unauthorised lines since the last trim. It starts full, so that restarts do not let them pile up. */
let untrimmed: number = WEBHOOK_LIMITS.unauthorisedLines;

async function append(path: string, deliveries: Delivery[]): Promise<void> {
  await withLock(path, (lock) => {
    if (logSize(path) > WEBHOOK_LIMITS.logBytes) trim(lock, path, WEBHOOK_LIMITS.logBytes / 2);
    const writer = new LogWriter<Delivery>(path);
    try {
      for (const delivery of deliveries) writer.append(delivery);
    } finally {
      writer.close();
    }
  });
  const unauthorised = deliveries.filter(({ outcome }) => outcome === 'unauthorised').length;
  untrimmed += unauthorised;
  if (unauthorised === 0 || untrimmed < WEBHOOK_LIMITS.unauthorisedLines) return;
  untrimmed = 0;
  await withLock(path, (lock) => trim(lock, path, Number.POSITIVE_INFINITY));
}

const batches = new Map<string, { deliveries: Delivery[]; written: Promise<void> }>();

/** Requests that end in the same turn of the event loop share one lock. */
export function appendDelivery(cache: string, delivery: Delivery): Promise<void> {
  const path = webhookLogPath(cache);
  let batch = batches.get(path);
  if (!batch) {
    const deliveries: Delivery[] = [];
    const written = new Promise((resolve) => setImmediate(resolve)).then(() => {
      batches.delete(path);
      return append(path, deliveries);
    });
    batch = { deliveries, written };
    batches.set(path, batch);
  }
  batch.deliveries.push(delivery);
  return batch.written;
}

/** Gives how many lines went. */
export async function removeDeliveries(cache: string, matches: (delivery: Delivery) => boolean): Promise<number> {
  const path = webhookLogPath(cache);
  if (logSize(path) === 0) return 0;
  return withLock(path, (lock) => {
    const all = [...readLog<Delivery>(path)];
    const kept = all.filter((delivery) => !matches(delivery));
    if (kept.length < all.length) lock.write(path, kept.map(lineOf).join(''));
    return all.length - kept.length;
  });
}
