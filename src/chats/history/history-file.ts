import { closeSync, constants, fsyncSync, openSync, readSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flushPath, ifPresent, inFolder, PRIVATE_FILE, withFile } from '../../base/files/files.ts';
import { type Chat, chatFingerprint } from '../chat.ts';
import type { History } from './entries.ts';

// The atomic rename of a chat's window is the only commit. New entries are stored in the window's `tail`, and then
// copied to their offset in the history file. That copy is idempotent, so it may be partial, lost, late or repeated.
// Once the tail is long, the history file is fsynced and the tail is dropped from the window.

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;

export function historyPath(sessionsFolder: string, chat: Chat): string {
  return join(sessionsFolder, '.history', `${chatFingerprint(chat)}.jsonl`);
}

export function textOf(lines: string[]): string {
  return lines.length > 0 ? `${lines.join('\n')}\n` : '';
}

export function bytesOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);
}

function readRange(path: string, start: number, end: number, buffer = Buffer.allocUnsafe(end - start)): Buffer {
  const read = ifPresent(() => withFile(path, 'r', (file) => readSync(file, buffer, 0, end - start, start)));
  return buffer.subarray(0, read ?? 0);
}

/** Where the last whole line of the first `size` bytes ends. */
export function wholeLinesEnd(path: string, size: number): number {
  for (let end = size; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const at = readRange(path, start, end).lastIndexOf(NEWLINE);
    if (at >= 0) return start + at + 1;
  }
  return 0;
}

/** The history's lines, newest first. The file is read only as far as the caller goes. */
export function* linesBackwards({ path, size, tail }: History): Generator<string> {
  yield* tail.toReversed();
  for (let end = size; end > 0; ) {
    const start = wholeLinesEnd(path, end - CHUNK_BYTES);
    yield* readRange(path, start, end - 1)
      .toString()
      .split('\n')
      .reverse();
    end = start;
  }
}

/** The history as it was when it had so many bytes. */
export function historyBefore({ path, size, tail }: History, offset: number): History {
  let end = size;
  const fits = (line: string): boolean => {
    end += bytesOf([line]);
    return end <= offset;
  };
  return { path, size: Math.min(size, offset), tail: tail.filter(fits) };
}

/** The history from an offset, in chunks of whole lines, oldest first. The buffer is reused for each chunk. */
export function* chunksForwards({ path, size, tail }: History, from = 0): Generator<Buffer> {
  let buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
  for (let start = from; start < size; ) {
    const bytes = readRange(path, start, Math.min(size, start + buffer.length), buffer);
    const whole = bytes.lastIndexOf(NEWLINE) + 1;
    if (whole > 0) yield bytes.subarray(0, whole);
    else if (bytes.length < buffer.length) break;
    else buffer = Buffer.allocUnsafe(buffer.length * 2);
    start += whole;
  }
  yield Buffer.from(textOf(tail)).subarray(Math.max(0, from - size));
}

/**
 * Construct it before reading the window. If this process is then suspended across a delete or a prune, its late write
 * goes to the old, unlinked file and does no harm.
 */
export class HistoryWriter {
  #descriptor: number | undefined;

  constructor(readonly path: string) {
    this.#descriptor = ifPresent(() => openSync(path, 'r+'));
  }

  get exists(): boolean {
    return this.#descriptor !== undefined;
  }

  open(): number {
    const create = (): number => openSync(this.path, constants.O_RDWR | constants.O_CREAT, PRIVATE_FILE);
    this.#descriptor ??= inFolder(dirname(this.path), create);
    return this.#descriptor;
  }

  /** Writes a tail that the window has already committed. Returns the offset where it ends. */
  copy({ size, tail }: Pick<History, 'size' | 'tail'>): number {
    const bytes = Buffer.from(textOf(tail));
    for (let done = 0; done < bytes.length; ) {
      done += writeSync(this.open(), bytes, done, bytes.length - done, size + done);
    }
    return size + bytes.length;
  }

  /** Copies and fsyncs the tail, and returns the mark without it. */
  flush<Mark extends Pick<History, 'size' | 'tail'>>(mark: Mark): Mark {
    const size = this.copy(mark);
    fsyncSync(this.open());
    if (mark.size === 0) flushPath(dirname(this.path));
    return { ...mark, size, tail: [] };
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }
}
