import { closeSync, fsync, openSync } from 'node:fs';
import pLimit from 'p-limit';
import { cannotBeFlushed } from './files.ts';

/** Node has four threads for the disk, and each flush holds a descriptor. */
const inTurn = pLimit(4);

/** By path. A flush that has not begun covers all that is written until it does. */
const waiting = new Map<string, Promise<void>>();

async function flush(path: string): Promise<void> {
  waiting.delete(path);
  try {
    const descriptor = openSync(path, 'r');
    const failure = await new Promise((flushed) => fsync(descriptor, flushed));
    closeSync(descriptor);
    if (failure) throw failure;
  } catch (error) {
    if (!cannotBeFlushed(error)) throw error;
  }
}

/** As `flushPath`, but a server goes on with other requests while the disk works. */
export function flushInBackground(path: string): Promise<void> {
  const flushed = waiting.get(path) ?? inTurn(flush, path);
  waiting.set(path, flushed);
  return flushed;
}
