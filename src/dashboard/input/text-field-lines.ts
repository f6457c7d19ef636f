import { safeText } from '../text/format.ts';
import { graphemes, textWidth } from '../text/width.ts';
import type { TextField } from './text-field.ts';

/** Only this much on each side of the cursor is laid out, so a huge paste stays quick to type in. */
const AROUND_CURSOR = 2000;

interface Cell {
  text: string;
  width: number;
}

function cellsOf(text: string): Cell[] {
  return graphemes(safeText(text)).map((each) => ({ text: each, width: textWidth(each) }));
}

/** Unlike prose, a field keeps every space, since the cursor can stand on one. */
function rowsOf(cells: Cell[], width: number): Cell[][] {
  const rows: Cell[][] = [];
  let row: Cell[] = [];
  let used = 0;
  for (const cell of cells) {
    if (used + cell.width > width) {
      const wordStart = row.findLastIndex(({ text }) => text === ' ') + 1;
      const carried = wordStart > 0 && cell.text !== '\n' ? row.splice(wordStart) : [];
      rows.push(row);
      row = carried;
      used = carried.reduce((sum, each) => sum + each.width, 0);
    }
    row.push(cell);
    used += cell.width;
    if (cell.text !== '\n') continue;
    rows.push(row);
    row = [];
    used = 0;
  }
  return [...rows, row];
}

export interface FieldLines {
  lines: string[];
  /** Where the cursor is among `lines`. */
  caret: { column: number; row: number };
}

/** At most `height` lines of a field, with the cursor among them. */
export function fieldLines({ text, cursor }: TextField, width: number, height: number): FieldLines {
  const start = Math.max(0, cursor - AROUND_CURSOR - (cursor % AROUND_CURSOR));
  const before = cellsOf(text.slice(start, cursor));
  const cells = [...before, ...cellsOf(text.slice(cursor, cursor + AROUND_CURSOR)), { text: '\n', width: 1 }];
  const caret = cells[before.length] as Cell;
  if (caret.text === '\n') caret.width = 1;
  const rows = rowsOf(cells, width).slice(0, -1);
  const caretRow = rows.find((row) => row.includes(caret)) ?? [];
  const top = Math.max(0, rows.indexOf(caretRow) - height + 1);
  const column = caretRow.slice(0, caretRow.indexOf(caret)).reduce((sum, cell) => sum + cell.width, 0);
  return {
    lines: rows.slice(top, top + height).map((row) => row.map((cell) => cell.text.replace('\n', '')).join('')),
    caret: { column, row: rows.indexOf(caretRow) - top },
  };
}
