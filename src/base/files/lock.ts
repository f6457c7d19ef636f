import {
  accessSync,
  constants,
  copyFileSync,
  fsyncSync,
  linkSync,
  rename,
  renameSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { errorCode, Refusal } from '../refusal.ts';
import { releaseClaim, removeClaim, winClaim } from './claims.ts';
import { flushPath, ifPresent, withFile } from './files.ts';
import { flushInBackground } from './flush-in-background.ts';
import { isLinked, writeThroughLink } from './linked-file.ts';

// A writer makes a claim folder in `.locks`, and holds the lock if it then sees no rival's claim. Its writes are
// renames out of that folder. Breaking a lock removes the folder, so a holder that was paused and wakes later
// cannot write: the rename fails, and the whole change is made again from fresh data.

const MAX_ATTEMPTS = 5;

export interface Lock {
  /**
   * Call this before reading a file that Python Arka also writes, since Python takes no lock. If the file has changed
   * by the time we first write it, the whole change is retried.
   */
  guard(path: string): void;
  /** Replaces a file atomically, or a linked one in place. It is durable once `withLock` has returned. */
  write(path: string, text: string): void;
  /** Like `write`, without blocking the event loop on fsync. It is durable once this has resolved. */
  writeAsync(path: string, text: string): Promise<void>;
  remove(path: string): void;
  /** Backs a damaged file up as `<path>.damaged-<time>`, before a `write` or `remove`. */
  keepAside(path: string): string;
}

class LockLost extends Error {}

const renameInBackground = promisify(rename);

/**
 * Runs `change` with the lock on `path`. It must be short and await only its own writes. It is run again if the lock is
 * lost, so it must be safe to repeat. Paths that differ only in letter case share a lock. With `flush: false` there is
 * no fsync: a write survives a kill, but maybe not a power cut.
 */
export async function withLock<T>(
  path: string,
  change: (lock: Lock) => T | Promise<T>,
  { flush = true } = {},
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    const claim = await winClaim(path);
    if (!claim) throw busy(path);
    const unflushed = new Set<string>();
    try {
      const pending = change(lockOn(claim, flush ? unflushed : undefined));
      // Awaiting a plain value would let this process's other writers find the lock taken.
      const result = pending instanceof Promise ? await pending : pending;
      releaseClaim(claim);
      return result;
    } catch (error) {
      removeClaim(claim);
      if (!(error instanceof LockLost)) throw error;
      if (attempt === MAX_ATTEMPTS) throw busy(path);
    } finally {
      for (const folder of unflushed) await flushInBackground(folder);
    }
  }
}

function versionOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** `unflushed` collects the folders that the caller must fsync at the end. If undefined, nothing is fsynced. */
function lockOn(claim: string, unflushed: Set<string> | undefined): Lock {
  const staged = join(claim, 'staged');
  /** `keepAside` gave this file a hard link, so it looks linked but must not be rewritten in place. */
  let linkedAside: string | undefined;
  const guarded = new Map<string, string>();
  const checkGuard = (path: string): void => {
    const read = guarded.get(path);
    if (guarded.delete(path) && read !== versionOf(path)) throw new LockLost();
  };
  /** ENOENT means that another writer has removed our claim folder. */
  const failure = (error: unknown, path: string): Error =>
    errorCode(error) === 'ENOENT' ? new LockLost() : Object.assign(error as Error, { path });
  /** Called before each write, so that writes become durable in the order they were made. */
  const flushEarlier = (): void => {
    for (const folder of unflushed ?? []) flushPath(folder);
    unflushed?.clear();
  };
  const commit = (path: string, move: () => void): void => {
    flushEarlier();
    try {
      move();
    } catch (error) {
      throw failure(error, path);
    }
    unflushed?.add(dirname(path));
  };
  const stage = (text: string, flush: boolean): void =>
    withFile(staged, 'w', (descriptor) => {
      writeFileSync(descriptor, text);
      if (flush) fsyncSync(descriptor);
    });
  const write: Lock['write'] = (path, text) =>
    commit(path, () => {
      stage(text, unflushed !== undefined);
      checkGuard(path);
      if (path === linkedAside || !isLinked(path)) renameSync(staged, path);
      else writeThroughLink(path, text, staged);
    });
  return {
    guard: (path) => void guarded.set(path, versionOf(path)),
    write,
    writeAsync: async (path, text): Promise<void> => {
      if (isLinked(path)) return write(path, text);
      flushEarlier();
      try {
        stage(text, false);
        await flushInBackground(staged);
        checkGuard(path);
        await renameInBackground(staged, path);
      } catch (error) {
        throw failure(error, path);
      }
      await flushInBackground(dirname(path));
    },
    remove: (path) =>
      commit(path, () => {
        renameSync(path, staged);
        ifPresent(() => unlinkSync(staged));
      }),
    keepAside: (path): string => {
      // A file that cannot be read may be sound, so it is not replaced.
      accessSync(path, constants.R_OK);
      const aside = `${path}.damaged-${Date.now()}`;
      if (isLinked(path)) copyFileSync(path, aside);
      else {
        linkSync(path, aside);
        linkedAside = path;
      }
      return aside;
    },
  };
}

function busy(path: string): Refusal {
  return new Refusal('busy', `could not get the lock on ${path}`, 'Other writers are keeping it busy. Try again.');
}
