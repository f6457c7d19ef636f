import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { logSize } from '../../base/files/event-log.ts';
import { ifPresent, namesIn } from '../../base/files/files.ts';
import { type Loaded, readJson, writeJson } from '../../base/files/json-file.ts';
import { type Lock, withLock } from '../../base/files/lock.ts';
import { isAlive } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { CANCELLED, type Ending, ended, isActive, LOST, type Run } from '../run.ts';
import { recordOf, runOf } from './convert-record.ts';
import { readRunLogSlice } from './run-log.ts';
import { recordSchema } from './run-record.ts';

const LOG_TAIL_BYTES = 64 * 1024;

/** The files that a run may have beside its record. `messages` is its model's transcript. */
export const SIDE_FILES = ['log', 'result', 'messages'] as const;

export function runPath(folder: string, id: string, kind: 'json' | (typeof SIDE_FILES)[number]): string {
  return join(folder, `${id}.${kind}`);
}

export function logPath({ settings }: Context, id: string): string {
  return runPath(settings.paths.subagents, id, 'log');
}

/** Where a run's changes are kept: its copy, or what its file tools overwrote in place. */
export function changesFolder(folder: string, id: string): string {
  return join(folder, '.changes', id);
}

/** The suffix that such a folder gets when its run is removed, until the folder itself is deleted. */
export const REMOVED = '.removed';

export function runIdOf(recordFile: string): string {
  return recordFile.slice(0, -'.json'.length);
}

export function runIdsIn(folder: string): string[] {
  return namesIn(folder, '.json').map(runIdOf);
}

export function readRunRecord(folder: string, id: string): Loaded<Run> {
  const path = runPath(folder, id, 'json');
  const { value, damage } = readJson(path, recordSchema);
  if (!value) return { damage };
  // The id is used in the paths of the run's other files, so it must not point elsewhere.
  return value.id === id ? { value: runOf(value) } : { damage: { path, reason: 'its id differs from its file name' } };
}

/** The record as it is stored, without checking its worker. Undefined if it is missing or damaged. */
export function storedRun({ settings }: Context, id: string): Run | undefined {
  return readRunRecord(settings.paths.subagents, id).value;
}

/** Refuses a record that could not be read back. */
function writeRun(lock: Lock, path: string, run: Run): void {
  const record = recordOf(run);
  const [issue] = v.safeParse(recordSchema, record).issues ?? [];
  if (issue)
    throw new Refusal('invalid', `sub-agent ${run.id} cannot have that ${v.getDotPath(issue)}`, 'Nothing was changed.');
  writeJson(lock, path, record);
}

export function hasLostWorker(run: Run): boolean {
  return isActive(run) && run.attempt.worker !== undefined && !isAlive(run.attempt.worker);
}

/** A record from Python Arka has no PID, so it is judged by its age. */
export function isAbandoned(run: Run, timeout: number, now: number): boolean {
  return run.phase === 'python' ? now - (run.started ?? run.created) > timeout : hasLostWorker(run);
}

/** The ending in the log, if any. That is written before the record, so it survives a worker killed between the two. */
export function loggedEnding(folder: string, run: Run): Ending | undefined {
  const log = runPath(folder, run.id, 'log');
  const tail = Math.max(run.attempt.log_start ?? 0, logSize(log) - LOG_TAIL_BYTES);
  const last = readRunLogSlice(log, tail).entries.at(-1);
  if (last?.type !== 'end') return undefined;
  return last.outcome ? { outcome: last.outcome, error: last.error ?? '', exitCode: last.exitCode ?? 1 } : {};
}

export function abandonedEnding(folder: string, run: Run): Ending {
  return loggedEnding(folder, run) ?? (run.cancel_requested ? CANCELLED : LOST);
}

/** Reads a run, as lost if its worker is dead. Writes nothing. */
export function observeRun(folder: string, id: string, timeout: number, now: number): Loaded<Run> {
  const first = readRunRecord(folder, id);
  if (!first.value || !isAbandoned(first.value, timeout, now)) return first;
  // The worker may have finished and exited between the read and the check of its PID.
  const second = first.value.phase === 'python' ? first : readRunRecord(folder, id);
  const run = second.value;
  return run && isActive(run) && run.attempt.number === first.value.attempt.number
    ? { value: ended(run, abandonedEnding(folder, run)) }
    : second;
}

export function createRun(folder: string, run: Run): Promise<void> {
  const path = runPath(folder, run.id, 'json');
  return withLock(path, (lock) => writeRun(lock, path, run));
}

/** Changes a record under its lock, unless `change` returns undefined. Returns the record as it then is. */
export function updateRun(
  context: Context,
  id: string,
  change: (run: Run, lock: Lock) => Run | undefined,
): Promise<Run | undefined> {
  const folder = context.settings.paths.subagents;
  const path = runPath(folder, id, 'json');
  return withLock(path, (lock) => {
    const current = readRunRecord(folder, id).value;
    const changed = current && change(current, lock);
    if (!changed) return current;
    const run = { ...changed, updated: context.now() };
    writeRun(lock, path, run);
    return run;
  });
}

/** Removes a run's files if `allowed` agrees, and says whether it did. */
export function removeRun(folder: string, id: string, allowed: (stored: Loaded<Run>) => boolean): Promise<boolean> {
  const path = runPath(folder, id, 'json');
  return withLock(path, (lock) => {
    const stored = readRunRecord(folder, id);
    if ((!stored.value && !stored.damage) || !allowed(stored)) return false;
    ifPresent(() => renameSync(changesFolder(folder, id), changesFolder(folder, `${id}.${Date.now()}${REMOVED}`)));
    // The record goes last: without it, nothing would find what a crash left behind.
    const files = [...SIDE_FILES.map((kind) => runPath(folder, id, kind)), path];
    for (const file of files) if (existsSync(file)) lock.remove(file);
    return true;
  });
}
