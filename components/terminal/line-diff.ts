import { narrowWidth, textWidth } from '../../src/dashboard/text/width.ts';

const RESET = '\x1b[0m';
const ERASE_TO_END = '\x1b[K';
/** The points at which the cursor is set again: before a border, and after padding or a horizontal rule. */
const ANCHOR = /(?=[│╭╮╰╯|+])|(?<= {2})(?! )|(?<=──)(?!─)/;

/**
 * Terminals disagree on the width of Devanagari, joined emoji and more. Setting the column at each `ANCHOR` keeps such
 * an error from shifting the rest of the line.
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

/** The length of the prefix that two lines share, up to a style reset. It is usually the left pane. */
function sharedLength(line: string, shown: string): number {
  let length = 0;
  for (let reset = line.indexOf(RESET); reset >= 0; reset = line.indexOf(RESET, length)) {
    if (!shown.startsWith(line.slice(length, reset + RESET.length), length)) break;
    length = reset + RESET.length;
  }
  return length;
}

function drawLine(row: number, line: string, shown: string, columns: number): string {
  const shared = line.slice(0, sharedLength(line, shown));
  const start = narrowWidth(shared) ?? 0;
  const rest = start > 0 ? line.slice(shared.length) : line;
  const width = narrowWidth(rest);
  // On a full line the cursor rests on the last character, which erasing would take.
  const tail = start + (width ?? textWidth(rest)) < columns ? ERASE_TO_END : '';
  return `\x1b[${row + 1};${start + 1}H${width === undefined ? ERASE_TO_END + anchorColumns(rest, start) : rest}${tail}`;
}

/** The escape sequences that change a screen from `shown` to `lines`. Rows missing from `shown` are redrawn. */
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
