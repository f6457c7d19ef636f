import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { readJson, writeJson } from '../../base/files/json-file.ts';
import { withLock } from '../../base/files/lock.ts';
import { identitySchema, isAlive, thisProcess } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { sleep } from '../../base/wait.ts';
import { journalFolder, undoUnfinished } from './write-files.ts';

// One process at a time applies, discards or remakes a copy. That takes longer than a file lock may be held, so the
// holder is named in a file, and holds for as long as it lives.

const LOOK_MS = 25;
const MOST_LOOKS = 2400;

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
    undoUnfinished(context);
    return await work();
  } finally {
    await withLock(path, (lock) => existsSync(path) && lock.remove(path));
  }
}

export async function withReviewLock<T>(context: Context, work: () => Promise<T>): Promise<T> {
  for (let looks = 0; !(await take(holderPath(context))); looks++) {
    if (looks === MOST_LOOKS) throw new Refusal('busy', 'another apply or discard is under way', 'Try again after it.');
    await sleep(LOOK_MS);
  }
  return hold(context, work);
}

export function isCutShort(context: Context): boolean {
  return existsSync(journalFolder(context)) && !isHeld(holderPath(context));
}

/** Takes back what an apply or discard had written when it was killed. */
export async function mendReview(context: Context): Promise<void> {
  if (isCutShort(context) && (await take(holderPath(context)))) await hold(context, async () => {});
}
