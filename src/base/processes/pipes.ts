import { execFileSync } from 'node:child_process';
import { closeSync, constants, existsSync, mkdtempSync, openSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { randomId } from '../text.ts';
import { sleep } from '../wait.ts';

// Node's stdio 'pipes' are really sockets, which Linux cannot reopen by path, so `echo x > /dev/stderr` fails in the
// child. These are real FIFOs.

/** How long to keep reading after a program exits, since a background child may still hold its pipes open. */
const DRAIN_MS = 250;

export interface Pipe {
  reader: Socket;
  /** Close this after the spawn, or the reader never gets EOF. */
  writer: number;
}

export function makePipes(...paths: string[]): void {
  execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: 'ignore', cwd: '/' });
}

export function openPipe(path: string): Pipe {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const writer = openSync(path, constants.O_WRONLY);
    return { reader: new Socket({ fd, readable: true, writable: false }), writer };
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

export interface Streams {
  /** File descriptors for the child's stdin, stdout and stderr. */
  stdio: number[];
  readers: Socket[];
}

/** FIFOs kept for reuse. Making one spawns `mkfifo`, and doing that per answer would halve the webhook's rate. */
const sparePipes: number[] = [];

function makeSparePipes(): void {
  const folder = mkdtempSync(join(tmpdir(), 'arka-pipes-'));
  try {
    const paths = [join(folder, 'out'), join(folder, 'err')];
    makePipes(...paths);
    for (const path of paths) sparePipes.push(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function borrowPipe(): Pipe {
  if (sparePipes.length === 0) makeSparePipes();
  const pipe = openPipe(`/proc/self/fd/${sparePipes.at(-1)}`);
  const kept = sparePipes.pop() as number;
  // Reuse it only after EOF, which shows that it is empty and has no writer left.
  pipe.reader.once('close', () => (pipe.reader.readableEnded ? sparePipes.push(kept) : closeSync(kept)));
  return pipe;
}

/** Undefined off Linux, or if they cannot be made, as on a full disk. The caller then uses Node's default stdio. */
export function reopenableStreams(input = ''): Streams | undefined {
  if (process.platform !== 'linux') return undefined;
  const streams: Streams = { stdio: [], readers: [] };
  // stdin is a regular file, since reopening a FIFO would block on a writer that has gone.
  const inputPath = join(tmpdir(), `arka-input-${randomId()}${randomId()}`);
  try {
    writeFileSync(inputPath, input, { mode: 0o600, flag: 'wx' });
    streams.stdio.push(openSync(inputPath, 'r'));
    while (streams.readers.length < 2) {
      const { reader, writer } = borrowPipe();
      streams.readers.push(reader);
      streams.stdio.push(writer);
    }
    return streams;
  } catch {
    for (const descriptor of streams.stdio) closeSync(descriptor);
    for (const reader of streams.readers) reader.destroy();
    return undefined;
  } finally {
    if (existsSync(inputPath)) unlinkSync(inputPath);
  }
}

/** Waits for the rest of an ended program's output. */
export async function drained(readers: Readable[]): Promise<void> {
  const closed = readers.map((reader) => reader.closed || new Promise((resolve) => reader.once('close', resolve)));
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise((resolve) => {
    timer = setTimeout(resolve, DRAIN_MS);
  });
  // If this process was stalled, the timer fires before pending I/O. The short sleep lets that be read first.
  await Promise.race([Promise.all(closed), timeUp.then(() => sleep(10))]);
  clearTimeout(timer);
}

/** Keeps reading and discarding, so that a background child does not get SIGPIPE. */
export function discardRest(reader: Socket): void {
  reader.removeAllListeners('data').resume().unref();
}
