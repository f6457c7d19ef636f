import { isNarrow, textWidth } from '../../src/dashboard/text.ts';

const BEGIN_UPDATE = '\x1b[?2026h';
const END_UPDATE = '\x1b[?2026l';
const ERASE_TO_END = '\x1b[K';
/** Before a border, and at the end of padding or of a rule. */
const ANCHOR = /(?=[│╭╮╰╯|+])|(?<= {2})(?! )|(?<=──)(?!─)/;

/**
 * Terminals disagree on the width of Devanagari, joined emoji and more. Moving to each anchor's own column keeps
 * the disagreement inside one cell or pane.
 */
function anchorColumns(line: string): string {
  let column = 1;
  let anchored = '';
  for (const stretch of line.split(ANCHOR)) {
    anchored += `\x1b[${column}G${stretch}`;
    column += textWidth(stretch);
  }
  return anchored;
}

function drawLine(line: string, columns: number): string {
  // On a full line the cursor rests on the last character, which erasing would take.
  const tail = textWidth(line) < columns ? ERASE_TO_END : '';
  return isNarrow(line) ? line + tail : ERASE_TO_END + anchorColumns(line) + tail;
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
    if (line !== shown[row]) changes += `\x1b[${row + 1};1H${drawLine(line, columns)}`;
  }
  return changes && BEGIN_UPDATE + changes + END_UPDATE;
}
