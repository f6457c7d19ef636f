import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { sleep } from '../wait.ts';

// Node gives a child sockets, which Linux cannot open again by name: `echo x > /dev/stderr` fails. Real pipes can be.

/** How long output may still arrive from a background child that holds the pipes of a program that has ended. */
const DRAIN_MS = 250;

export interface Pipe {
  reader: Socket;
  /** Close it once the child has its own, or the reader never ends. */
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
  /** The child's three descriptors. */
  stdio: number[];
  readers: Socket[];
}

/** Undefined where they are not needed or cannot be made, as on a full disk. Node's own serve then. */
export function reopenableStreams(input = ''): Streams | undefined {
  if (process.platform !== 'linux') return undefined;
  const streams: Streams = { stdio: [], readers: [] };
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), 'arka-pipes-'));
    const [inputPath, outputPaths] = [join(folder, 'in'), [join(folder, 'out'), join(folder, 'err')]];
    makePipes(...outputPaths);
    // A file, as opening a named pipe again would wait for a writer that has gone.
    writeFileSync(inputPath, input, { mode: 0o600 });
    streams.stdio.push(openSync(inputPath, 'r'));
    for (const path of outputPaths) {
      const { reader, writer } = openPipe(path);
      streams.readers.push(reader);
      streams.stdio.push(writer);
    }
    return streams;
  } catch {
    for (const descriptor of streams.stdio) closeSync(descriptor);
    for (const reader of streams.readers) reader.destroy();
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}

/** Waits for the rest of an ended program's output. */
export async function drained(readers: Readable[]): Promise<void> {
  const closed = readers.map((reader) => reader.closed || new Promise((resolve) => reader.once('close', resolve)));
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise((resolve) => {
    timer = setTimeout(resolve, DRAIN_MS);
  });
  // The extra turn of the loop reads what is already in the pipes, should this process have been stalled.
  await Promise.race([Promise.all(closed), timeUp.then(() => sleep(10))]);
  clearTimeout(timer);
}

/** Reads on and drops what comes, so that a background child does not die of a closed pipe. */
export function discardRest(reader: Socket): void {
  reader.removeAllListeners('data').resume().unref();
}
