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
  constructor(
    private readonly part: Part,
    private readonly at: number,
  ) {}

  get file(): string {
    return this.part.windows(this.at);
  }

  private get first(): number {
    return this.part.firstPieces[this.at] as number;
  }

  private get end(): number {
    return this.part.firstPieces[this.at + 1] ?? this.part.checksums.length;
  }

  /** Whether the text was nowhere in it when it was indexed. */
  get wasRuledOut(): boolean {
    for (let piece = this.first; piece < this.end; piece++) if (!this.part.ruledOut[piece]) return false;
    return true;
  }

  hasSameWindow(folder: string): boolean {
    return stampOf(`${folder}/${this.file}`) === this.part.windowStamps[this.at];
  }

  hasSameHistory(folder: string): boolean {
    return stampOf(`${folder}/${this.part.histories(this.at)}`) === this.part.historyStamps[this.at];
  }

  /** Undefined unless these bytes are still the history's `nth` piece. */
  piece(nth: number, bytes: Buffer): { isRuledOut: boolean; turns: number } | undefined {
    const piece = this.first + nth;
    const { checksums, ruledOut, turnCounts } = this.part;
    if (piece >= this.end || checksums[piece] !== crc32(bytes)) return undefined;
    return { isRuledOut: ruledOut[piece] === 1, turns: turnCounts[piece] as number };
  }
}

/** The chats that the index has, for one query. They are in the order of a search made when it was built. */
export class SearchIndex {
  readonly #parts: Part[] = [];

  constructor(context: Context, query: string) {
    const words = [...new Set(indexWords(query))].sort((a, b) => b.length - a.length).slice(0, MOST_WORDS);
    const folder = readyFolder(context);
    try {
      for (const name of namesIn(folder).sort((a, b) => Number(a) - Number(b))) {
        const part = readPart(join(folder, name), words);
        if (part) this.#parts.push(part);
      }
    } catch {
      // The index is being replaced, or is corrupt. Chats that are missing from it are searched directly.
    }
  }

  get size(): number {
    return this.#parts.reduce((sum, part) => sum + part.firstPieces.length, 0);
  }

  *chats(): Generator<IndexedChat> {
    for (const part of this.#parts)
      for (let at = 0; at < part.firstPieces.length; at++) yield new IndexedChat(part, at);
  }

  /** The first few that may hold the text. */
  candidates(most: number): IndexedChat[] {
    const found: IndexedChat[] = [];
    for (const part of this.#parts) {
      for (let piece = part.ruledOut.indexOf(0); piece >= 0 && found.length < most; ) {
        const at = part.firstPieces.findLastIndex((first) => first <= piece);
        found.push(new IndexedChat(part, at));
        piece = part.ruledOut.indexOf(0, part.firstPieces[at + 1] ?? part.ruledOut.length);
      }
    }
    return found;
  }
}
