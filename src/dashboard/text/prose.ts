import type { Block } from '../pages/viewport.ts';
import { safeText } from './format.ts';
import { markdownLines } from './markdown.ts';
import type { Theme } from './theme.ts';
import { wrap } from './width.ts';

/** A long text is laid out a piece at a time, and only the pieces that come into view. */
const PIECE_CHARS = 3000;
const PIECES_REMEMBERED = 120;
const FENCE = /^ {0,3}(```|~~~)/gm;

export type ProseStyle = 'markdown' | 'plain' | 'muted';

interface Piece {
  text: string;
  /** The code fence that is open where the piece starts. */
  fence: string;
}

const laidOut = new Map<string, { how: string; theme: Theme; lines: string[] }>();

function cutPoint(text: string, start: number): [end: number, next: number] {
  const limit = start + PIECE_CHARS;
  if (limit >= text.length) return [text.length, text.length];
  const window = text.slice(start, limit);
  const at = [window.lastIndexOf('\n'), window.lastIndexOf(' ')].find((index) => index > 0);
  if (at !== undefined) return [start + at, start + at + 1];
  const whole = (text.codePointAt(limit - 1) ?? 0) > 0xffff ? limit + 1 : limit;
  return [whole, whole];
}

function pieces(text: string): Piece[] {
  const found: Piece[] = [];
  let fence = '';
  for (let start = 0; start < text.length; ) {
    const [end, next] = cutPoint(text, start);
    const piece = text.slice(start, end);
    found.push({ text: piece, fence });
    if (next < text.length) {
      for (const [, mark = ''] of piece.matchAll(FENCE)) if (!fence || fence === mark) fence = fence ? '' : mark;
    }
    start = next;
  }
  return found;
}

function layOut({ text, fence }: Piece, style: ProseStyle, width: number, theme: Theme): string[] {
  const how = `${style} ${width} ${fence}`;
  const known = laidOut.get(text);
  if (known?.how === how && known.theme === theme) return known.lines;
  const safe = safeText(text.replace(/\r$/, ''));
  const lines =
    style === 'markdown'
      ? markdownLines(fence ? `${fence}\n${safe}` : safe, width, theme)
      : wrap(style === 'muted' ? theme.muted(safe) : safe, width);
  if (laidOut.size >= PIECES_REMEMBERED) laidOut.clear();
  // The key is copied, as a slice would keep its whole text alive.
  laidOut.set(structuredClone(text), { how, theme, lines });
  return lines;
}

/** Anyone's text as blocks of a page. */
export function proseBlocks(key: string, text: string, style: ProseStyle, width: number, theme: Theme): Block[] {
  return pieces(text).map((piece, index) => ({
    key: `${key}/${index}`,
    lines: () => layOut(piece, style, width, theme),
  }));
}
