import type { Block } from '../pages/viewport.ts';
import { type DiffLine, type DiffPiece, diffPieces, readDiffLine } from './diff-pieces.ts';
import { safeText } from './format.ts';
import { cachedLayout } from './layout-cache.ts';
import { colouredLines } from './syntax.ts';
import type { Theme } from './theme.ts';
import { textWidth, wrap } from './width.ts';

/** Below this width the code needs all the room. */
const NUMBERED_FROM = 60;
const NUMBER_WIDTH = 4;

export interface DiffLook {
  theme: Theme;
  width: number;
  /** Starts every row. */
  margin?: string;
  /** Gives the language where the diff names no file. */
  file?: string;
}

type Line = DiffLine & { code: string; file: string };

function linesOf({ text, start, continues }: DiffPiece): Line[] {
  const place = { ...start };
  return text.split('\n').map((line) => {
    const read = continues ?? readDiffLine(place, line);
    const code = line.slice(read.sign && !continues ? 1 : 0).replace(/\r$/, '');
    return { ...read, code: safeText(code), file: place.file };
  });
}

/** Highlights each run of added and context lines together, so that a comment or a string can span lines. */
function colour(lines: Line[], theme: Theme): void {
  const stretches: Line[][] = [[]];
  for (const line of lines) {
    if (!line.sign) stretches.push([]);
    else if (line.sign !== '-') stretches.at(-1)?.push(line);
  }
  for (const stretch of stretches) {
    const texts = stretch.map(({ code }) => code);
    const coloured = stretch[0] && colouredLines(texts, stretch[0].file, theme);
    for (const [index, line] of stretch.entries()) line.code = coloured?.[index] ?? line.code;
  }
}

function layOut(piece: DiffPiece, { theme, width, margin = '' }: DiffLook, numbered: boolean): string[] {
  const lines = linesOf(piece);
  colour(lines, theme);
  return lines.flatMap(({ sign, number, code }) => {
    const paint = { '+': theme.good, '-': theme.bad, ' ': String, none: theme.muted }[sign ?? 'none'];
    const label = numbered && number !== undefined ? `${String(number).padStart(NUMBER_WIDTH)} ` : '';
    const first = margin + theme.muted(label) + (sign ? paint(theme.bold(sign)) : '');
    const later = margin + ' '.repeat(label.length) + (sign ? paint('↳') : '');
    return wrap(paint(code), width - textWidth(first)).map(
      (row, index) => (index === 0 && !piece.continues ? first : later) + row,
    );
  });
}

/** A unified diff as blocks of a page. It is laid out a piece at a time, so a huge one scrolls like a small one. */
export function diffBlocks(key: string, diff: string, look: DiffLook): Block[] {
  return diffPieces(diff, look.file).map((piece, index) => ({
    key: `${key}/${index}`,
    lines(): string[] {
      const options = JSON.stringify([look.width, look.margin, piece.start, piece.continues]);
      return cachedLayout(piece.text, options, look.theme, () => layOut(piece, look, look.width >= NUMBERED_FROM));
    },
  }));
}

/** A diff in a reply. It gets no line numbers, as a model's are often wrong. */
export function diffLines(diff: string, look: DiffLook): string[] {
  return diffPieces(diff).flatMap((piece) => layOut(piece, look, false));
}
