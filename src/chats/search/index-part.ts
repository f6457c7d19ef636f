import { fstatSync, fsyncSync, futimesSync, readSync, writeFileSync } from 'node:fs';
import { withFile } from '../../base/files/files.ts';

// One file of the index: the lengths of its first two sections, its contents as JSON, a line `WORD START COUNT` for each
// word, and the numbers of the pieces that have each word, where START and COUNT find them.

/** A part gets this as its time once it is whole, so one that was cut short or edited is not used. */
const SEAL_SECONDS = 1_000_000_000;
/** Change the number whenever a text's words or this layout change. */
const FORMAT = `1 ${process.versions.unicode}`;
const NUMBER_BYTES = Uint32Array.BYTES_PER_ELEMENT;
/** A word that lies within more words than this would rule out next to nothing. */
const MOST_MATCHES = 2000;
const [NEWLINE, SPACE] = [0x0a, 0x20];

/** In columns, which are quicker to load than a record for each chat. */
export interface Contents {
  /** For each chat: the names of its two files, their stamps, and the number of its first piece. */
  windows: string[];
  histories: string[];
  windowStamps: number[];
  historyStamps: number[];
  firstPieces: number[];
  /** For each piece of a history. */
  checksums: number[];
  turnCounts: number[];
}

export function writePart(path: string, contents: Contents, piecesByWord: Map<string, number[]>): void {
  const numbers = new Uint32Array([...piecesByWord.values()].reduce((sum, { length }) => sum + length, 0));
  let [lines, start] = ['', 0];
  for (const [word, pieces] of piecesByWord) {
    lines += `${word} ${start} ${pieces.length}\n`;
    numbers.set(pieces, start);
    start += pieces.length;
  }
  const sections = [JSON.stringify({ format: FORMAT, ...contents }), lines].map((text) => Buffer.from(text));
  withFile(path, 'wx', (file) => {
    for (const bytes of [Uint32Array.from(sections, ({ length }) => length), ...sections, numbers]) {
      writeFileSync(file, bytes);
    }
    fsyncSync(file);
    futimesSync(file, SEAL_SECONDS, SEAL_SECONDS);
  });
}

/** The START and COUNT of each listed word that has `word` in it. Undefined if there are too many. */
function rangesOf(lines: Buffer, word: Buffer): number[][] | undefined {
  const ranges: number[][] = [];
  for (let at = lines.indexOf(word); at >= 0; ) {
    const [wordEnd, end] = [lines.indexOf(SPACE, lines.lastIndexOf(NEWLINE, at) + 1), lines.indexOf(NEWLINE, at)];
    if (at < wordEnd)
      ranges.push(
        lines
          .toString('latin1', wordEnd + 1, end)
          .split(' ')
          .map(Number),
      );
    if (ranges.length > MOST_MATCHES) return undefined;
    at = lines.indexOf(word, end);
  }
  return ranges;
}

export interface Part extends Contents {
  /** 1 for each piece that lacks one of the words. */
  ruledOut: Uint8Array;
}

/** Undefined for a file that cannot be trusted. */
export function readPart(path: string, words: string[]): Part | undefined {
  return withFile(path, 'r', (file) => {
    if (fstatSync(file).mtimeMs !== SEAL_SECONDS * 1000) return undefined;
    const read = <Bytes extends Buffer | Uint32Array>(into: Bytes, position: number): Bytes => {
      readSync(file, into, 0, into.byteLength, position);
      return into;
    };
    const [contentsBytes = 0, linesBytes = 0] = read(new Uint32Array(2), 0);
    const head = read(Buffer.allocUnsafe(contentsBytes + linesBytes), 2 * NUMBER_BYTES);
    const contents = JSON.parse(head.toString('utf8', 0, contentsBytes));
    if (contents.format !== FORMAT) return undefined;
    const ruledOut = new Uint8Array(contents.checksums.length);
    for (const word of words) {
      const ranges = rangesOf(head.subarray(contentsBytes), Buffer.from(word));
      if (!ranges) continue;
      const lacksWord = new Uint8Array(ruledOut.length).fill(1);
      for (const [start = 0, count = 0] of ranges) {
        const pieces = read(new Uint32Array(count), head.length + (2 + start) * NUMBER_BYTES);
        for (let at = 0; at < count; at++) lacksWord[pieces[at] as number] = 0;
      }
      for (let piece = 0; piece < ruledOut.length; piece++) if (lacksWord[piece]) ruledOut[piece] = 1;
    }
    return { ...contents, ruledOut };
  });
}
