import { hash } from 'node:crypto';
import { Refusal } from '../../../base/refusal.ts';

interface Seen {
  version: string;
  /** The first line that the model has not been shown, or none once it has seen them all. */
  unread?: number;
}

const versionOf = (text: string): string => hash('sha256', text);

/** What the model knows of each file, so that it never replaces text that it has not seen. */
export class SeenFiles {
  readonly #files = new Map<string, Seen>();

  /** Notes that the model was shown the lines from `first` up to `next`, which is undefined at the end of the file. */
  read(path: string, text: string, first: number, next: number | undefined): void {
    const version = versionOf(text);
    const known = this.#files.get(path);
    const unread = known?.version === version ? known.unread : 1;
    if (unread === undefined) return;
    const leavesGap = first > unread;
    this.#files.set(path, { version, unread: leavesGap ? unread : next && Math.max(next, unread) });
  }

  /** Notes the model's own change. It knows the result only if it had seen all of the file before. */
  changed(path: string, before: string | undefined, after: string): void {
    const known = this.#files.get(path);
    if (!before || (known?.version === versionOf(before) && !known.unread)) {
      this.#files.set(path, { version: versionOf(after) });
    }
  }

  /** Refuses unless the model has seen all of `text`, which the file now holds. */
  requireKnown(path: string, text: string | undefined): void {
    const known = this.#files.get(path);
    const refuse = (why: string, hint: string): never => {
      throw new Refusal('conflict', why, `Nothing was written. ${hint}`);
    };
    if (text === undefined) {
      if (this.#files.delete(path)) refuse('deleted since it was read', 'Write it again only if it should come back.');
    } else if (!known) {
      if (text !== '') refuse('not read yet', 'The file exists: read it first, or use edit_file.');
    } else if (known.version !== versionOf(text)) {
      refuse('changed since it was read', 'Read it again, and keep what has changed.');
    } else if (known.unread) {
      refuse('only partly read', `Read on from line ${known.unread}, or use edit_file.`);
    }
  }
}
