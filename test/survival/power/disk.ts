import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { ifPresent } from '../../../src/base/files/files.ts';

// What POSIX promises and no more: flushing a file keeps its bytes, flushing a folder keeps its names, and whatever
// was not flushed may or may not be there after a power cut.

interface Inode {
  mode: number;
  /** A folder's entries, a file's bytes or a link's target. */
  content: Map<string, number> | Buffer | string;
}

type Inodes = Map<number, Inode>;

/** An instant at which the power may go. */
export interface Moment {
  written: Inodes;
  flushed: Inodes;
  /** How many steps of the story had been acknowledged. */
  acknowledged: number;
}

/** Whether the unflushed changes to one file or folder got to the disk all the same. */
export type Luck = (isFolder: boolean) => boolean;

/** Stands in for the program that flushes a whole file system. */
const syncFor = (requests: string) => `#!/bin/sh
ln -s all "${requests}/$$"
while [ -L "${requests}/$$" ]; do sleep 0.01; done
`;

/** Watches the flushes below `root`, all of which starts out as flushed. It can then put back any moment's disk. */
export class Disk {
  readonly moments: Moment[] = [];
  /** For the processes that are to be watched. */
  readonly env: Record<string, string>;
  readonly #top: number;
  /** Each is held open, so that its number is never given to another. */
  readonly #descriptors = new Map<number, number>();
  /** All that were ever seen, as they last were. */
  readonly #known: Inodes = new Map();
  #flushed: Inodes;
  #acknowledged = 0;

  constructor(private readonly root: string) {
    const own = fs.mkdtempSync(join(tmpdir(), 'arka-disk-'));
    const requests = join(own, 'requests');
    fs.mkdirSync(requests);
    fs.writeFileSync(join(own, 'sync'), syncFor(requests), { mode: 0o755 });
    const NODE_OPTIONS = `--require ${JSON.stringify(resolve('test/survival/power/flushes.cjs'))}`;
    this.env = { NODE_OPTIONS, DISK_REQUESTS: requests, PATH: `${own}:${process.env.PATH}` };
    this.#top = fs.statSync(root).ino;
    this.#flushed = this.#look();
    const serving = setInterval(() => {
      for (const name of fs.readdirSync(requests)) {
        this.#flush(fs.readlinkSync(join(requests, name)));
        fs.unlinkSync(join(requests, name));
      }
    }, 1);
    onTestFinished(() => {
      clearInterval(serving);
      for (const descriptor of this.#descriptors.values()) fs.closeSync(descriptor);
      fs.rmSync(own, { recursive: true, force: true });
    });
  }

  acknowledge() {
    this.#acknowledged++;
    this.#noteMoment();
  }

  /** The files that a cut would leave, by path. A folder comes before what it holds. */
  after({ written, flushed }: Moment, luck: Luck) {
    const left = new Map<string, Inode>();
    const visit = (path: string, number: number, known: Inode) => {
      const isFolder = known.content instanceof Map;
      const blank = { ...known, content: isFolder ? new Map() : Buffer.alloc(0) };
      const safe = typeof known.content === 'string' ? known : (flushed.get(number) ?? blank);
      const inode = (luck(isFolder) && written.get(number)) || safe;
      left.set(path, inode);
      if (!(inode.content instanceof Map)) return;
      for (const [name, child] of inode.content) visit(join(path, name), child, this.#known.get(child));
    };
    visit(this.root, this.#top, written.get(this.#top));
    return left;
  }

  /** Nothing may be running. */
  putBack(files: Map<string, Inode>) {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
    // A reader waits for a damaged file that is new, in case it is still being written.
    const beforeTheRestart = Date.now() / 1000 - 30;
    for (const [path, { mode, content }] of files) {
      if (content instanceof Map) fs.mkdirSync(path, mode);
      else if (typeof content === 'string') fs.symlinkSync(content, path);
      else {
        fs.writeFileSync(path, content, { mode });
        fs.utimesSync(path, beforeTheRestart, beforeTheRestart);
      }
    }
  }

  #noteMoment() {
    const written = this.#look();
    this.moments.push({ written, flushed: this.#flushed, acknowledged: this.#acknowledged });
    return written;
  }

  #flush(what: string) {
    const written = this.#noteMoment();
    const now = [...written].filter(([number]) => what === 'all' || what === String(number));
    this.#flushed = new Map([...this.#flushed, ...now]);
  }

  #look() {
    const found: Inodes = new Map();
    // Other processes go on meanwhile, so anything may vanish.
    const visit = (path: string): number | undefined =>
      ifPresent(() => {
        const link = fs.lstatSync(path);
        if (link.isSymbolicLink()) return note(-this.#known.size, link.mode, fs.readlinkSync(path));
        const descriptor = fs.openSync(path, 'r');
        const { ino, mode } = fs.fstatSync(descriptor);
        const bytes = link.isDirectory() ? undefined : fs.readFileSync(descriptor);
        if (this.#descriptors.has(ino)) fs.closeSync(descriptor);
        else this.#descriptors.set(ino, descriptor);
        return note(ino, mode, bytes ?? entriesOf(path));
      });
    const entriesOf = (folder: string) => {
      const entries = fs.readdirSync(folder).map((name) => [name, visit(join(folder, name))] as const);
      return new Map(entries.filter(([, number]) => number !== undefined));
    };
    const note = (number: number, mode: number, content: Inode['content']) => {
      for (const inodes of [found, this.#known]) inodes.set(number, { mode, content });
      return number;
    };
    visit(this.root);
    return found;
  }
}
