import {
  closeSync,
  copyFileSync,
  fsync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { pidExists, procStat } from '../processes/process-identity.ts';
import { errorCode, Refusal } from '../refusal.ts';
import { fingerprint, randomId } from '../text.ts';
import { sleep } from '../wait.ts';
import { ifPresent, inFolder, namesIn, withFile } from './files.ts';
import { isLinked, writeThroughLink } from './linked-file.ts';

// A writer makes a claim folder in `.locks`, and holds the lock if it then sees no rival's claim. Its writes are
// renames out of that folder. Breaking a lock removes the folder, so a holder that was paused and wakes later
// cannot write: the rename fails, and the whole change is made again from fresh data.

export const LOCKS_FOLDER = '.locks';

const STALE_MS = 3000;
const PATIENCE_MS = 30_000;
const MOST_LOSSES = 5;
const MOST_FLUSHING = 4;

let flushing = 0;

export interface Lock {
  /** Replaces a file whole. It is on disk once `withLock` has ended. A linked file is rewritten where it is. */
  write(path: string, text: string): void;
  remove(path: string): void;
  /** Gives a file a second name that no scan picks up, so that its bytes outlive a `write` or `remove`. */
  keepAside(path: string): string;
}

class LockLost extends Error {}

/**
 * Runs `change` with the lock on `path`. It must be short and synchronous, and safe to run again up to its
 * last write. Paths that differ only in letter case share a lock. Without `flush`, a write outlives a kill but maybe
 * not a power cut.
 */
export async function withLock<T>(path: string, change: (lock: Lock) => T, { flush = true } = {}): Promise<T> {
  for (let losses = 1; ; losses++) {
    const claim = await acquire(path);
    const unflushed = new Set<string>();
    try {
      return change(lockOn(claim, flush ? unflushed : undefined));
    } catch (error) {
      if (!(error instanceof LockLost)) throw error;
      if (losses === MOST_LOSSES) throw busy(path);
    } finally {
      removeClaim(claim);
      for (const folder of unflushed) await flushFolder(folder);
    }
  }
}

/** Off the main thread, so that a server goes on with other requests. Each holds a descriptor, so only a few may be. */
async function flushFolder(folder: string): Promise<void> {
  if (flushing === MOST_FLUSHING) return withFile(folder, 'r', fsyncSync);
  const descriptor = openSync(folder, 'r');
  flushing++;
  const error = await new Promise((flushed) => fsync(descriptor, flushed));
  flushing--;
  closeSync(descriptor);
  if (error) throw error;
}

async function acquire(path: string): Promise<string> {
  const folder = dirname(path);
  const locks = join(folder, LOCKS_FOLDER);
  const prefix = `${fingerprint(path.slice(folder.length).toLowerCase())}.`;
  for (let waited = 0; waited < PATIENCE_MS; ) {
    const mine = `${prefix}${process.pid}.${Date.now()}.${randomId()}`;
    const claim = join(locks, mine);
    inFolder(locks, () => mkdirSync(claim, 0o700));
    const others = namesIn(locks).filter((name) => name !== mine);
    // A file that is never locked again would keep a killed writer's claim, and the text staged in it, for good.
    for (const name of others) if (isOld(name) && isOrphaned(name)) removeClaim(join(locks, name));
    const rivals = others.filter((name) => name.startsWith(prefix));
    if (rivals.every((name) => (isOrphaned(name) || isOld(name)) && removeClaim(join(locks, name)))) return claim;
    removeClaim(claim);
    const pause = 1 + Math.random() * Math.min(25, 4 + waited / 20);
    await sleep(pause);
    waited += pause;
  }
  throw busy(path);
}

function isOrphaned(claimName: string): boolean {
  const pid = Number(claimName.split('.')[1]);
  // A killed worker stays a zombie where nothing reaps orphans, as in many containers.
  return !pidExists(pid) || (process.platform === 'linux' && !procStat(pid));
}

function isOld(claimName: string): boolean {
  return !(Math.abs(Date.now() - Number(claimName.split('.')[2])) < STALE_MS);
}

/** False when the holder is writing into its claim at this very moment. */
function removeClaim(claim: string): boolean {
  try {
    ifPresent(() => rmdirSync(claim));
    return true;
  } catch {
    try {
      rmSync(claim, { recursive: true, force: true });
      return true;
    } catch {
      return false;
    }
  }
}

/** `unflushed` gets the folder of the last write, for the caller to flush. Without it, nothing is flushed. */
function lockOn(claim: string, unflushed: Set<string> | undefined): Lock {
  const staged = join(claim, 'staged');
  let linkedAside: string | undefined;
  const commit = (path: string, move: () => void): void => {
    // Writes reach the disk in the order that they were made.
    for (const folder of unflushed ?? []) withFile(folder, 'r', fsyncSync);
    unflushed?.clear();
    try {
      move();
    } catch (error) {
      throw errorCode(error) === 'ENOENT' ? new LockLost() : Object.assign(error as Error, { path });
    }
    unflushed?.add(dirname(path));
  };
  return {
    write: (path, text) =>
      commit(path, () => {
        withFile(staged, 'w', (descriptor) => {
          writeFileSync(descriptor, text);
          if (unflushed) fsyncSync(descriptor);
        });
        if (path === linkedAside || !isLinked(path)) return renameSync(staged, path);
        // Staging has shown that the lock is still ours, and that the disk has room.
        unlinkSync(staged);
        writeThroughLink(path, text);
      }),
    remove: (path) =>
      commit(path, () => {
        renameSync(path, staged);
        ifPresent(() => unlinkSync(staged));
      }),
    keepAside: (path): string => {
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
