import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';
import { readyFolder, stampOf } from './index-folder.ts';
import { type Part, readPart } from './index-part.ts';
import { indexWords } from './words.ts';

/** Of a long query, the longest words rule out enough. */
const MOST_WORDS = 6;

/** What the index knows of one chat, for one query. */
export class IndexedChat {
  readonly #first: number;
  readonly #end: number;

  constructor(
    private readonly part: Part,
    private readonly at: number,
  ) {
    this.#first = part.firstPieces[at] as number;
    this.#end = part.firstPieces[at + 1] ?? part.checksums.length;
  }

  /** Whether the text was nowhere in it when it was indexed. */
  get wasRuledOut(): boolean {
    for (let piece = this.#first; piece < this.#end; piece++) if (!this.part.ruledOut[piece]) return false;
    return true;
  }

  hasWindow(stamp: number): boolean {
    return stamp === this.part.windowStamps[this.at];
  }

  hasSameHistory(folder: string): boolean {
    return stampOf(`${folder}/${this.part.histories[this.at]}`) === this.part.historyStamps[this.at];
  }

  /** Undefined unless these bytes are still the history's `nth` piece. */
  piece(nth: number, bytes: Buffer): { isRuledOut: boolean; turns: number } | undefined {
    const piece = this.#first + nth;
    const { checksums, ruledOut, turnCounts } = this.part;
    if (piece >= this.#end || checksums[piece] !== crc32(bytes)) return undefined;
    return { isRuledOut: ruledOut[piece] === 1, turns: turnCounts[piece] as number };
  }
}

/** The chats that the index has, by their files. */
export function readIndex(context: Context, query: string): Map<string, IndexedChat> {
  const words = [...new Set(indexWords(query))].sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
  const folder = readyFolder(context);
  const chats = new Map<string, IndexedChat>();
  try {
    for (const name of namesIn(folder)) {
      const part = readPart(join(folder, name), words);
      part?.windows.forEach((file, at) => void chats.set(file, new IndexedChat(part, at)));
    }
  } catch {
    // The index is being replaced, or is corrupt. Chats that are missing from it are searched directly.
  }
  return chats;
}
