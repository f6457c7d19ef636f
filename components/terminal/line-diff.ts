import { isNarrow, textWidth } from '../../src/dashboard/text/width.ts';

const RESET = '\x1b[0m';
const ERASE_TO_END = '\x1b[K';
/** Before a border, and at the end of padding or of a rule. */
const ANCHOR = /(?=[│╭╮╰╯|+])|(?<= {2})(?! )|(?<=──)(?!─)/;

/**
 * Terminals disagree on the width of Devanagari, joined emoji and more. Moving to each anchor's own column keeps
 * the disagreement inside one cell or pane.
 */
function anchorColumns(line: string, start: number): string {
  let column = start + 1;
  let anchored = '';
  for (const stretch of line.split(ANCHOR)) {
    anchored += `\x1b[${column}G${stretch}`;
    column += textWidth(stretch);
  }
  return anchored;
}

/** The start that two lines share, up to a point where no style is open. Mostly that is the whole left pane. */
function sharedStart(line: string, shown: string): string {
  let same = 0;
  while (same < line.length && line[same] === shown[same]) same++;
  const reset = same < RESET.length ? -1 : line.lastIndexOf(RESET, same - RESET.length);
  const start = reset < 0 ? '' : line.slice(0, reset + RESET.length);
  return isNarrow(start) ? start : '';
}

function drawLine(row: number, line: string, shown: string, columns: number): string {
  const kept = sharedStart(line, shown);
  const [start, rest] = [textWidth(kept), line.slice(kept.length)];
  // On a full line the cursor rests on the last character, which erasing would take.
  const tail = start + textWidth(rest) < columns ? ERASE_TO_END : '';
  return `\x1b[${row + 1};${start + 1}H${isNarrow(rest) ? rest : ERASE_TO_END + anchorColumns(rest, start)}${tail}`;
}

/** What turns a screen that shows `shown` into one that shows `lines`. Rows missing from `shown` are unknown. */
export function lineDiff(
  shown: readonly string[],
  lines: readonly string[],
  { columns, rows }: { columns: number; rows: number },
): string {
  let changes = '';
  for (let row = 0; row < rows; row++) {
    const line = lines[row] ?? '';
    if (line !== shown[row]) changes += drawLine(row, line, shown[row] ?? '', columns);
  }
  return changes;
}
