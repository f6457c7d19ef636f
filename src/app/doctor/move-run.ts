import { copyFileSync, cpSync, existsSync, linkSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Context } from '../../base/context.ts';
import { flushPath, makeFolder } from '../../base/files/files.ts';
import { errorCode } from '../../base/refusal.ts';
import { fingerprint, randomId } from '../../base/text.ts';
import {
  changesFolder,
  createRun,
  observeRun,
  readRunRecord,
  removeRun,
  runPath,
  SIDE_FILES,
} from '../../runs/record/run-store.ts';
import { isActive } from '../../runs/run.ts';

export function isLiveRun(context: Context, folder: string, id: string): boolean {
  const run = observeRun(folder, id, context.settings.subagents.timeout, context.now()).value;
  return run !== undefined && isActive(run);
}

/** Hard-links or copies a file atomically. False if `target` already exists with different content. */
function copyWithoutReplacing(source: string, target: string): boolean {
  if (existsSync(target)) return readFileSync(source).equals(readFileSync(target));
  try {
    linkSync(source, target);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV' && errorCode(error) !== 'EPERM') throw error;
    const staged = `${target}.${randomId()}.copy`;
    try {
      copyFileSync(source, staged);
      flushPath(staged);
      linkSync(staged, target);
    } finally {
      rmSync(staged, { force: true });
    }
  }
  return true;
}

/** Moves a run's isolated copy, or the record of its edits. Neither contains its own path, so both can be moved. */
async function moveChanges(source: string, target: string): Promise<void> {
  if (!existsSync(source)) return;
  const { removeFolder } = await import('../../runs/isolation/store.ts');
  makeFolder(dirname(target));
  try {
    if (!existsSync(target)) renameSync(source, target);
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
    const staged = `${target}.copy`;
    removeFolder(staged);
    cpSync(source, staged, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    renameSync(staged, target);
  }
  removeFolder(source);
}

/** Copies a run under `newId`, its record last. False if another run has that id. */
async function copyRun(from: string, id: string, to: string, newId: string): Promise<boolean> {
  const [source, target] = [runPath(from, id, 'json'), runPath(to, newId, 'json')];
  const run = readRunRecord(from, id).value;
  const renamed = run && newId !== id ? { ...run, id: newId } : undefined;
  const targetExists = existsSync(target);
  const isSame = (): boolean =>
    renamed
      ? JSON.stringify(renamed) === JSON.stringify(readRunRecord(to, newId).value)
      : copyWithoutReplacing(source, target);
  if (targetExists && !isSame()) return false;
  for (const kind of SIDE_FILES) {
    const path = runPath(from, id, kind);
    if (existsSync(path) && !copyWithoutReplacing(path, runPath(to, newId, kind))) return false;
  }
  if (!renamed) return copyWithoutReplacing(source, target);
  if (!targetExists) await createRun(to, renamed);
  return true;
}

/** Moves a run into the store in use and returns its id there. A run that is at work stays, and returns undefined. */
export async function moveRun(context: Context, from: string, id: string): Promise<string | undefined> {
  if (isLiveRun(context, from, id)) return undefined;
  const to = context.settings.paths.subagents;
  const before = JSON.stringify(readRunRecord(from, id));
  makeFolder(to);
  let newId = id;
  // A new id is a hash of the taken one, so that a repeated merge finds what the first one stored.
  while (!(await copyRun(from, id, to, newId))) newId = fingerprint(newId).slice(0, 10);
  await moveChanges(changesFolder(from, id), changesFolder(to, newId));
  flushPath(to);
  await removeRun(from, id, (stored) => JSON.stringify(stored) === before);
  const moved = readRunRecord(to, newId).value;
  if (moved && (isActive(moved) || moved.posted === false)) {
    const { settleRun } = await import('../../runs/ending/settle-run.ts');
    // If this fails the run is still safely stored, and `arka doctor` reports it.
    await settleRun(context, newId).catch(() => {});
  }
  return newId;
}
