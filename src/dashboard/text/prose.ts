import type { Block } from '../pages/viewport.ts';
import { safeText, withoutColours } from './format.ts';
import { markdownLines } from './markdown.ts';
import { type Piece, piecesOf } from './pieces.ts';
import type { Theme } from './theme.ts';
import { wrap } from './width.ts';

const PIECES_REMEMBERED = 120;

export type ProseStyle = 'markdown' | 'plain' | 'muted';

const laidOut = new Map<string, { how: string; theme: Theme; lines: string[] }>();

function layOut({ text, fence, gap }: Piece, style: ProseStyle, width: number, theme: Theme): string[] {
  const how = `${style} ${width} ${fence} ${gap}`;
  const known = laidOut.get(text);
  if (known?.how === how && known.theme === theme) return known.lines;
  const safe = safeText(text.replace(/\r$/, ''));
  const lines =
    style === 'markdown'
      ? markdownLines(fence ? `${fence}\n${safe}` : safe, width, theme)
      : wrap(style === 'muted' ? theme.muted(safe) : safe, width);
  if (gap && lines.at(-1) !== '') lines.push('');
  if (laidOut.size >= PIECES_REMEMBERED) laidOut.clear();
  // The key is copied, as a slice would keep its whole text alive.
  laidOut.set(structuredClone(text), { how, theme, lines });
  return lines;
}

/** Anyone's text as blocks of a page. A long one is laid out a piece at a time, as the pieces come into view. */
export function proseBlocks(key: string, text: string, style: ProseStyle, width: number, theme: Theme): Block[] {
  return piecesOf(withoutColours(text)).map((piece, index) => ({
    key: `${key}/${index}`,
    lines: () => layOut(piece, style, width, theme),
  }));
}
