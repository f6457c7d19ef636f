import { cutInLine, PIECE_CHARS } from './pieces.ts';

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const FILE = /^(?:---|\+\+\+) (?!\/dev\/null)"?([^\t"]*)/;

export type Sign = '+' | '-' | ' ';

/** How far a unified diff has been read. */
export interface DiffPlace {
  file: string;
  /** The numbers of the next line before and after the change, and how many of each the hunk still has. */
  before: number;
  after: number;
  leftBefore: number;
  leftAfter: number;
}

/** A line without a sign is a heading or a remark. */
export interface DiffLine {
  sign?: Sign;
  number?: number;
}

/** Classifies a line, and advances `place` past it. */
export function readDiffLine(place: DiffPlace, line: string): DiffLine {
  const sign = line[0];
  const inHunk = place.leftBefore > 0 || place.leftAfter > 0;
  // Inside a hunk, `--- x` is a removed line, and not the heading of a file.
  if (inHunk && (sign === '+' || sign === '-' || sign === ' ')) {
    const number = sign === '-' ? place.before : place.after;
    if (sign !== '+') {
      place.before++;
      place.leftBefore--;
    }
    if (sign !== '-') {
      place.after++;
      place.leftAfter--;
    }
    return { sign, number };
  }
  if (sign === '\\') return {};
  // Any other line starts a new hunk or, like a truncation notice, makes the line numbers unknown.
  const [, before = 0, leftBefore = 1, after = 0, leftAfter = 1] = HUNK.exec(line) ?? [0, 0, 0, 0, 0];
  Object.assign(place, { before: +before, after: +after, leftBefore: +leftBefore, leftAfter: +leftAfter });
  place.file = FILE.exec(line)?.[1] ?? place.file;
  return /^(?:---|\+\+\+) /.test(line) || !(sign === '+' || sign === '-' || sign === ' ') ? {} : { sign };
}

const startOf = (file: string): DiffPlace => ({ file, before: 0, after: 0, leftBefore: 0, leftAfter: 0 });

export function diffCounts(diff: string): { added: number; removed: number } {
  const place = startOf('');
  const signs = diff.split('\n').map((line) => readDiffLine(place, line).sign);
  return { added: signs.filter((sign) => sign === '+').length, removed: signs.filter((sign) => sign === '-').length };
}

export interface DiffPiece {
  text: string;
  start: DiffPlace;
  /** Set when the text is a later part of one long line. */
  continues?: DiffLine;
}

/** Cuts a diff into pieces that can each be laid out alone. */
export function diffPieces(diff: string, file = ''): DiffPiece[] {
  const pieces: DiffPiece[] = [];
  const place = startOf(file);
  let from = 0;
  let start = { ...place };
  const cut = (end: number, next: number, continues?: DiffLine): void => {
    pieces.push({ text: diff.slice(from, end), start, continues });
    from = next;
    start = { ...place };
  };
  for (let at = 0, end = 0; at < diff.length; at = end + 1) {
    end = diff.indexOf('\n', at);
    if (end < 0) end = diff.length;
    if (at > from && end - from > PIECE_CHARS) cut(at - 1, at);
    const line = readDiffLine(place, diff.slice(at, Math.min(end, at + PIECE_CHARS)));
    while (end - from > PIECE_CHARS + 1)
      cut(cutInLine(diff, from), cutInLine(diff, from), from > at ? line : undefined);
    if (from > at) cut(end, end + 1, line);
    else if (end >= diff.length - 1) cut(end, end + 1);
  }
  return pieces;
}
