/** Tables are parsed here, as GitHub's rules drop cells beyond the header's, and split a cell at a `|` in code. */

import { inline } from './markdown-inline.ts';
import type { Theme } from './theme.ts';
import { fit, textWidth, wrap } from './width.ts';

/** Code, an escaped bar, or a bar. */
const CELL_PART = /(`[^`]*`|\\\||\|)/;

/** Whether it is the line under a table's header, such as `|---|--:|`. */
export function isTableRule(line: string): boolean {
  return /^[ |:-]+$/.test(line) && line.includes('|') && line.includes('-');
}

function cellsOf(line: string): string[] {
  const cells = [''];
  for (const part of line.trim().split(CELL_PART)) {
    if (part === '|') cells.push('');
    else cells[cells.length - 1] += part.replaceAll('\\|', '|');
  }
  return cells.slice(cells[0] === '' ? 1 : 0, cells.at(-1) === '' ? -1 : undefined).map((cell) => cell.trim());
}

export function tableLines([header = '', rule = '', ...body]: string[], width: number, theme: Theme): string[] {
  const rows = [header, ...body].map((line) => cellsOf(line).map((cell) => inline(cell, theme)));
  const aligns = cellsOf(rule).map((cell) => (/^-+:$/.test(cell) ? 'right' : 'left'));
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, textWidth(cell));
  }
  const fits = widths.reduce((sum, each) => sum + each + 2, -2) <= width;
  return rows.flatMap((row, index) => {
    const line = fits
      ? row.map((cell, column) => fit(cell, widths[column] ?? 0, { align: aligns[column] })).join('  ')
      : row.join(theme.muted(' · '));
    return wrap(index === 0 ? theme.bold(line) : line, width);
  });
}
