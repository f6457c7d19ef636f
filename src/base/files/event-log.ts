import { appendFileSync, closeSync, fstatSync, openSync, readSync, renameSync, statSync } from 'node:fs';
import { mebibytes } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import { ifPresent, PRIVATE_FILE, withFile } from './files.ts';
import { withLock } from './lock.ts';

// An append-only file with one JSON value on each line.

const NEWLINE = 0x0a;
const CHUNK_BYTES = 1024 * 1024;

export function logSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** The files of a log that rotates, newest first. */
export function logParts(path: string): [current: string, previous: string] {
  return [path, `${path}.1`];
}

/** A full log is either renamed to `<path>.1` and started again, or refuses further entries. */
export interface LogBound {
  bytes: number;
  whenFull: 'rotate' | 'refuse';
}

export class LogWriter<Entry> {
  #descriptor: number;
  size: number;

  constructor(
    private readonly path: string,
    private readonly bound?: LogBound,
  ) {
    this.#descriptor = openSync(path, 'a+', PRIVATE_FILE);
    this.size = fstatSync(this.#descriptor).size;
    // A writer that was killed may have left half a line.
    const last = Buffer.alloc(1, NEWLINE);
    if (this.size > 0) readSync(this.#descriptor, last, 0, 1, this.size - 1);
    if (last[0] !== NEWLINE) this.#write('\n');
  }

  append(entry: Entry): void {
    this.appendLines(`${JSON.stringify(entry)}\n`);
  }

  appendLines(text: string): void {
    const { bound } = this;
    if (bound && this.size > 0 && this.size + Buffer.byteLength(text) > bound.bytes) {
      if (bound.whenFull === 'refuse') throw new Refusal('too_large', `its output passed ${mebibytes(bound.bytes)}`);
      renameSync(...logParts(this.path));
      const full = this.#descriptor;
      this.#descriptor = openSync(this.path, 'a+', PRIVATE_FILE);
      this.size = 0;
      closeSync(full);
    }
    this.#write(text);
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  #write(text: string): void {
    appendFileSync(this.#descriptor, text);
    this.size += Buffer.byteLength(text);
  }
}

/** Adds lines to a log that several processes share, and that rotates at `bytes`. */
export function appendToLog(path: string, text: string, bytes: number): Promise<void> {
  return withLock(path, () => {
    const writer = new LogWriter(path, { bytes, whenFull: 'rotate' });
    try {
      writer.appendLines(text);
    } finally {
      writer.close();
    }
  });
}

export interface LogSlice<Entry> {
  entries: Entry[];
  /** Where the next read should start: after the last whole line. */
  end: number;
}

export function entriesIn<Entry>(lines: string[]): Entry[] {
  const entries: Entry[] = [];
  for (const line of lines) {
    try {
      if (line.startsWith('{"')) entries.push(JSON.parse(line) as Entry);
    } catch {
      // A partial line, left by a kill or a full disk. The lines around it are still good.
    }
  }
  return entries;
}

/** The whole lines in about `maxBytes` from `start`. A line that is torn, or that `start` cuts into, is skipped. */
export function readLogSlice<Entry>(path: string, start: number, maxBytes: number = CHUNK_BYTES): LogSlice<Entry> {
  const read = (descriptor: number): Buffer => {
    const available = Math.max(0, fstatSync(descriptor).size - start);
    for (let wanted = maxBytes; ; wanted *= 2) {
      const buffer = Buffer.allocUnsafe(Math.min(wanted, available));
      const bytes = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
      const whole = bytes.lastIndexOf(NEWLINE) + 1;
      if (whole > 0 || wanted >= available) return bytes.subarray(0, whole);
    }
  };
  const bytes = ifPresent(() => withFile(path, 'r', read)) ?? Buffer.alloc(0);
  return { entries: entriesIn(bytes.toString().split('\n')), end: start + bytes.length };
}

export function* readLog<Entry>(path: string, start = 0): Generator<Entry> {
  for (let position = start; ; ) {
    const { entries, end } = readLogSlice<Entry>(path, position);
    if (end === position) return;
    yield* entries;
    position = end;
  }
}

/** The offset of the first line that starts at `offset` or after it. */
export function lineStartFrom(path: string, offset: number): number {
  return offset <= 0 ? 0 : readLogSlice(path, offset - 1, 1).end;
}
