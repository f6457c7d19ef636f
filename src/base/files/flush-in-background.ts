import { closeSync, fsync, openSync } from 'node:fs';
import pLimit from 'p-limit';
import { cannotBeFlushed } from './files.ts';

/** libuv's pool has four threads, so more parallel fsyncs would only hold more file descriptors open. */
const limit = pLimit(4);

/** Queued flushes by path. One that has not started will cover later writes too, so callers share it. */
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

/** An asynchronous `flushPath`, which does not block a server's event loop. */
export function flushInBackground(path: string): Promise<void> {
  const flushed = waiting.get(path) ?? limit(flush, path);
  waiting.set(path, flushed);
  return flushed;
}
