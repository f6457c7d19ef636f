import type { Block } from '../pages/viewport.ts';
import { safeText, withoutColours } from './format.ts';
import { cachedLayout } from './layout-cache.ts';
import { markdownLines } from './markdown.ts';
import { type Piece, piecesOf } from './pieces.ts';
import type { Theme } from './theme.ts';
import { wrap } from './width.ts';

export type ProseStyle = 'markdown' | 'plain' | 'muted';

function layOut({ text, fence, gap }: Piece, style: ProseStyle, width: number, theme: Theme): string[] {
  return cachedLayout(text, `${style} ${width} ${fence} ${gap}`, theme, () => {
    const safe = safeText(text.replace(/\r$/, ''));
    const lines =
      style === 'markdown'
        ? markdownLines(fence ? `${fence}\n${safe}` : safe, width, theme)
        : wrap(style === 'muted' ? theme.muted(safe) : safe, width);
    return gap && lines.at(-1) !== '' ? [...lines, ''] : lines;
  });
}

/** Untrusted text as blocks of a page. A long one is laid out a piece at a time, as the pieces come into view. */
export function proseBlocks(key: string, text: string, style: ProseStyle, width: number, theme: Theme): Block[] {
  return piecesOf(withoutColours(text)).map((piece, index) => ({
    key: `${key}/${index}`,
    lines: () => layOut(piece, style, width, theme),
  }));
}
