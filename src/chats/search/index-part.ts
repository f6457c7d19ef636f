import { fstatSync, fsyncSync, futimesSync, readSync, writeFileSync } from 'node:fs';
import { withFile } from '../../base/files/files.ts';

// An index file is a series of length-prefixed sections: the format, the columns, a line `WORD START COUNT` for each
// word, and an array of piece numbers. START and COUNT select the pieces that contain the word from that array.

/** A finished part gets this fixed mtime, so a truncated or edited one is recognised and ignored. */
const SEAL_SECONDS = 1_000_000_000;
/** Change the number whenever a text's words or this layout change. */
const FORMAT = `3 ${process.versions.unicode}`;
const NUMBER_BYTES = Uint32Array.BYTES_PER_ELEMENT;
/** A query word that is a substring of more indexed words than this would rule out next to nothing. */
const MOST_MATCHES = 2000;
const [NEWLINE, SPACE] = [0x0a, 0x20];

/** For each chat: the names of its two files. */
const NAME_COLUMNS = ['windows', 'histories'] as const;
/** For each chat: those files' stamps, and the number of its first piece. Then two for each piece. */
const NUMBER_COLUMNS = ['windowStamps', 'historyStamps', 'firstPieces', 'checksums', 'turnCounts'] as const;

/** Columns load several times as fast as a record for each chat would. */
export type Columns<Names = string[], Numbers = number[]> = Record<(typeof NAME_COLUMNS)[number], Names> &
  Record<(typeof NUMBER_COLUMNS)[number], Numbers>;

export function writePart(path: string, columns: Columns, piecesByWord: Map<string, number[]>): void {
  const numbers = new Uint32Array([...piecesByWord.values()].reduce((sum, { length }) => sum + length, 0));
  let lines = '';
  let start = 0;
  for (const [word, pieces] of piecesByWord) {
    lines += `${word} ${start} ${pieces.length}\n`;
    numbers.set(pieces, start);
    start += pieces.length;
  }
  const sections = [
    Buffer.from(FORMAT),
    ...NAME_COLUMNS.map((name) => Buffer.from(columns[name].map((file) => `${file}\0`).join(''))),
    ...NUMBER_COLUMNS.map((name) => Float64Array.from(columns[name])),
    Buffer.from(lines),
    numbers,
  ];
  withFile(path, 'wx', (file) => {
    for (const bytes of sections.flatMap((section) => [Uint32Array.of(section.byteLength), section])) {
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
    const wordEnd = lines.indexOf(SPACE, lines.lastIndexOf(NEWLINE, at) + 1);
    const end = lines.indexOf(NEWLINE, at);
    // Digits may have matched in START or COUNT instead.
    if (at < wordEnd) {
      const numbers = lines.toString('latin1', wordEnd + 1, end);
      ranges.push(numbers.split(' ').map(Number));
    }
    if (ranges.length > MOST_MATCHES) return undefined;
    at = lines.indexOf(word, end);
  }
  return ranges;
}

type NameAt = (at: number) => string;

/** Splits a column only when a name is asked for, as the first hit needs very few. */
function namesFrom(bytes: Buffer): NameAt {
  let names: string[] | undefined;
  return (at) => {
    names ??= bytes.toString().split('\0');
    return names[at] as string;
  };
}

export interface Part extends Columns<NameAt, Float64Array> {
  /** 1 for each piece that lacks one of the words. */
  ruledOut: Uint8Array;
}

/** Undefined for a file that cannot be trusted. */
export function readPart(path: string, words: string[]): Part | undefined {
  return withFile(path, 'r', (file) => {
    if (fstatSync(file).mtimeMs !== SEAL_SECONDS * 1000) return undefined;
    const numbersAt = (offset: number, count: number): Uint32Array => {
      const numbers = new Uint32Array(count);
      readSync(file, numbers, 0, numbers.byteLength, offset);
      return numbers;
    };
    let position = 0;
    const nextSection = (): Buffer => {
      const bytes = Buffer.allocUnsafeSlow(numbersAt(position, 1)[0] as number);
      position += NUMBER_BYTES + readSync(file, bytes, 0, bytes.length, position + NUMBER_BYTES);
      return bytes;
    };
    if (nextSection().toString() !== FORMAT) return undefined;
    const columns = Object.fromEntries([
      ...NAME_COLUMNS.map((name) => [name, namesFrom(nextSection())]),
      ...NUMBER_COLUMNS.map((name) => [name, new Float64Array(nextSection().buffer)]),
    ]);
    const lines = nextSection();
    const ruledOut = new Uint8Array(columns.checksums.length);
    for (const word of words) {
      const ranges = rangesOf(lines, Buffer.from(word));
      if (!ranges) continue;
      const lacksWord = new Uint8Array(ruledOut.length).fill(1);
      for (const [start = 0, count = 0] of ranges) {
        const pieces = numbersAt(position + (1 + start) * NUMBER_BYTES, count);
        for (let at = 0; at < count; at++) lacksWord[pieces[at] as number] = 0;
      }
      for (let piece = 0; piece < ruledOut.length; piece++) if (lacksWord[piece]) ruledOut[piece] = 1;
    }
    return { ruledOut, ...columns };
  });
}
