import { renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import * as v from 'valibot';
import { LIMITS, mebibytes } from '../limits.ts';
import { RecentCache } from '../recent-cache.ts';
import { errorCode, orUndefined, Refusal } from '../refusal.ts';
import { sleepBlocking } from '../wait.ts';
import type { Damage } from './damage.ts';
import { flushPath, inFolder, PRIVATE_FILE, readText } from './files.ts';
import { pendingPath } from './linked-file.ts';
import { type Lock, withLock } from './lock.ts';

/** Neither field is set when the file is missing. */
export type Loaded<T> = { value: T; damage?: undefined } | { value?: undefined; damage?: Damage };

const READER_REREADS = 6;
/** A writer will replace a file that looks damaged, so it waits longer for Python Arka to finish writing. */
export const WRITER_REREADS = 60;
const REREAD_PAUSE_MS = 25;
const JUST_WRITTEN_MS = 1000;

const REMEMBERED_CHARS = 1024 * 1024;
const remembered = new RecentCache<{ text: string; value: unknown }>(REMEMBERED_CHARS);

/**
 * Like `jsonText`, and caches `value`. While the file still holds this text, `readJson` returns that same object
 * without parsing or validating, so it must never be mutated. This speeds up the webhook's busy chats.
 */
export function rememberedJsonText(path: string, value: unknown): string {
  const text = jsonText(path, value);
  remembered.set(path, { text, value }, text.length);
  return text;
}

/** Python Arka rewrites files in place, so one that has just changed is read again before it counts as damaged. */
export function readJson<T>(
  path: string,
  schema: v.GenericSchema<unknown, T>,
  rereads: number = READER_REREADS,
  parse: (text: string) => unknown = JSON.parse,
): Loaded<T> {
  let loaded = readOnce(path, schema, parse);
  for (let reread = 0; loaded.damage && reread < rereads && justWritten(loaded.damage); reread++) {
    sleepBlocking(REREAD_PAUSE_MS);
    loaded = readOnce(path, schema, parse);
  }
  // If an in-place write to a linked file was interrupted, the complete text is in its `.pending` file.
  const pending = loaded.damage && readOnce(pendingPath(path), schema, parse);
  return pending?.value === undefined ? loaded : pending;
}

/** Serialises `value`, and refuses text that is too large to be read back. */
export function jsonText(path: string, value: unknown): string {
  const text = JSON.stringify(value, null, 2);
  if (Buffer.byteLength(text) > LIMITS.fileBytes) {
    const message = `${path} would grow past ${mebibytes(LIMITS.fileBytes)}`;
    throw new Refusal('too_large', message, 'Nothing was changed. Export what you need, then delete it.');
  }
  return text;
}

export function writeJson(lock: Lock, path: string, value: unknown): void {
  lock.write(path, jsonText(path, value));
}

/** Replaces a file atomically, with no lock. For caches, and files that have one writer at a time. */
export function saveJson(path: string, value: unknown, { flush = true } = {}): void {
  const staged = `${path}.${process.pid}.new`;
  inFolder(dirname(path), () => writeFileSync(staged, JSON.stringify(value), { mode: PRIVATE_FILE, flush }));
  renameSync(staged, path);
  if (flush) flushPath(dirname(path));
}

/**
 * Reads, changes and writes one file under its lock. `change` gets undefined for a missing or damaged file, and
 * returns undefined to write nothing. A damaged file is kept aside, under the name returned, before it is replaced.
 */
export function updateJson<T, Next extends T | undefined>(
  path: string,
  schema: v.GenericSchema<unknown, T>,
  change: (current: T | undefined, damage: Damage | undefined) => Next,
): Promise<{ value: Next; keptAside?: string }> {
  return withLock(path, (lock) => {
    const { value: current, damage } = readJson(path, schema, WRITER_REREADS);
    const value = change(current, damage);
    if (value === undefined) return { value };
    const keptAside = damage && lock.keepAside(path);
    writeJson(lock, path, value);
    return { value, keptAside };
  });
}

function readOnce<T>(path: string, schema: v.GenericSchema<unknown, T>, parse: (text: string) => unknown): Loaded<T> {
  const damaged = (reason: string): Loaded<T> => ({
    damage: { path, reason, modified: orUndefined(() => statSync(path).mtimeMs / 1000) },
  });
  let text: string | undefined;
  try {
    text = readText(path, LIMITS.fileBytes);
    if (text === undefined) return {};
    const known = remembered.get(path);
    if (known?.text === text) return { value: known.value as T };
    const data = parse(text);
    // Object schemas let an array through, and would read it as a record with every field absent.
    if (Array.isArray(data) && schema.type.endsWith('object')) return damaged('it holds a list, not a record');
    const result = v.safeParse(schema, data, { abortEarly: true });
    if (result.success) return { value: result.output };
    // The value is left out on purpose: it may be a key.
    const [issue] = result.issues;
    const fault = issue.input === undefined ? 'is missing' : `should be ${issue.expected ?? 'something else'}`;
    return damaged(`${v.getDotPath(issue) ?? 'its content'} ${fault}`);
  } catch (error) {
    if (text?.trim() === '') return damaged('it is empty');
    if (error instanceof SyntaxError) return damaged(`not valid JSON${/ at position \d+/.exec(error.message) ?? ''}`);
    if (error instanceof Refusal) return damaged(error.message);
    if (errorCode(error) === 'EACCES') return damaged('no permission to read it');
    if (errorCode(error) === 'EISDIR') return damaged('it is a folder');
    throw error;
  }
}

function justWritten({ modified = 0 }: Damage): boolean {
  return Math.abs(Date.now() - modified * 1000) < JUST_WRITTEN_MS;
}
