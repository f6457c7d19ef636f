import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { readJson, writeJson } from '../../base/files/json-file.ts';
import { withLock } from '../../base/files/lock.ts';
import { identitySchema, isAlive, thisProcess } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { sleep } from '../../base/wait.ts';
import { closeJournal, journalFolder } from './write-files.ts';

// Only one process at a time may apply, discard or remake a copy. That takes longer than `withLock` may be held, so
// this lock is a file that names its holder, and it is valid for as long as that process lives.

const POLL_MS = 25;
const MOST_POLLS = 2400;

const holderPath = ({ settings }: Context): string => join(settings.paths.subagents, '.reviewing');

function isHeld(path: string): boolean {
  const holder = readJson(path, identitySchema, 0).value;
  return holder !== undefined && isAlive(holder);
}

function take(path: string): Promise<boolean> {
  return withLock(path, (lock) => {
    if (isHeld(path)) return false;
    writeJson(lock, path, thisProcess());
    return true;
  });
}

async function hold<T>(context: Context, work: () => Promise<T>): Promise<T> {
  const path = holderPath(context);
  try {
    closeJournal(context);
    return await work();
  } finally {
    await withLock(path, (lock) => existsSync(path) && lock.remove(path));
  }
}

export async function withReviewLock<T>(context: Context, work: () => Promise<T>): Promise<T> {
  for (let polls = 0; !(await take(holderPath(context))); polls++) {
    if (polls === MOST_POLLS) throw new Refusal('busy', 'another apply or discard is under way', 'Try again after it.');
    await sleep(POLL_MS);
  }
  return hold(context, work);
}

export function isCutShort(context: Context): boolean {
  return existsSync(journalFolder(context)) && !isHeld(holderPath(context));
}

/** Rolls back an apply or discard that was killed. Taking the lock does that. */
export async function mendReview(context: Context): Promise<void> {
  if (isCutShort(context) && (await take(holderPath(context)))) await hold(context, async () => {});
}
