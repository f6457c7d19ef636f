import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { mebibytes } from '../limits.ts';
import { errorCode, Refusal } from '../refusal.ts';

export const PRIVATE_FILE = 0o600;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Runs `read`, and returns undefined when the path is not there. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** `mkdir -p`, with fsync. Node's `recursive` option would report a read-only or full disk as ENOENT. */
export function makeFolder(path: string): void {
  try {
    inFolder(dirname(path), () => mkdirSync(path, 0o700));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
    return;
  }
  flushPath(dirname(path));
}

/** Errors that fsync callers ignore: the path is gone or unreadable, or its file system cannot fsync folders. */
export function cannotBeFlushed(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'EACCES', 'EINVAL'].includes(errorCode(error) ?? '');
}

/** fsyncs a file or folder. A new or renamed file is durable only once its folder has been flushed too. */
export function flushPath(path: string): void {
  try {
    withFile(path, 'r', fsyncSync);
  } catch (error) {
    if (!cannotBeFlushed(error)) throw error;
  }
}

/** `rm -rf`, then an fsync of the parent folder. Returns whether the path existed. */
export function erase(path: string): boolean {
  if (!existsSync(path)) return false;
  rmSync(path, { recursive: true, force: true });
  flushPath(dirname(path));
  return true;
}

/** Runs `create`, making `folder` first if that turns out to be missing. */
export function inFolder<T>(folder: string, create: () => T): T {
  try {
    return create();
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    makeFolder(folder);
    return create();
  }
}

export function namesIn(folder: string, suffix = ''): string[] {
  return (ifPresent(() => readdirSync(folder)) ?? []).filter((name) => name.endsWith(suffix));
}

export function withFile<T>(path: string, flags: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, flags, PRIVATE_FILE);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** UTF-8 with or without a byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Refusal('invalid', 'not UTF-8 text', 'Save it as UTF-8.');
  }
}

/** A file's text, or undefined when it is missing. Refuses one that is too large or not UTF-8. */
export function readText(path: string, maxBytes: number): string | undefined {
  // Many of these files do not exist, and a stat is cheaper than a thrown ENOENT.
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && stats.size > maxBytes) {
    throw new Refusal('too_large', `larger than ${mebibytes(maxBytes)}`, 'Shorten it or move it away.');
  }
  return stats && ifPresent(() => decodeText(readFileSync(path)));
}

/** Renames a file to `<path>.<why>-<time>`, which listings ignore. Also works on folders and unreadable files. */
export function renameAside(path: string, why: 'damaged' | 'merged' | 'replaced'): string {
  let stamp = Date.now();
  while (existsSync(`${path}.${why}-${stamp}`)) stamp++;
  renameSync(path, `${path}.${why}-${stamp}`);
  return `${path}.${why}-${stamp}`;
}
