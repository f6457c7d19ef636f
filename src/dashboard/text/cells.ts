import { memoFor } from '../memo.ts';
import type { Theme } from './theme.ts';
import { fit, textWidth } from './width.ts';

export interface Column {
  title: string;
  /** Columns marked 'fill' share what the others leave. One marked 'fit' is as wide as its widest cell. */
  width: number | 'fill' | 'fit';
  align?: 'left' | 'right';
}

/** A column marked 'fit' takes at most this share of what the fixed ones leave, however long one of its cells is. */
const FIT_SHARE = 0.75;

export interface Row {
  key: string;
  /** One for each column. They may contain colour codes. */
  cells: readonly string[];
}

/** The width of one column. `span` is `size` plus the gap after it, cut short where the row ends. */
export interface Slot {
  size: number;
  span: number;
  align: Column['align'];
}

export function slotsOf(columns: readonly Column[], rows: readonly Row[], width: number): Slot[] {
  const free = columns.reduce((left, each) => left - (typeof each.width === 'number' ? each.width : 0) - 1, width + 1);
  const wanted = columns.map((column, index) => {
    if (column.width !== 'fit') return column.width;
    const widest = Math.max(textWidth(column.title), ...rows.map(({ cells }) => textWidth(cells[index] ?? '')));
    return Math.min(widest, Math.max(1, Math.floor(free * FIT_SHARE)));
  });
  let fills = wanted.filter((each) => each === 'fill').length;
  let spare = wanted.reduce<number>((left, each) => left - (each === 'fill' ? 0 : each) - 1, width + 1);
  let room = width;
  return wanted.map((each, index) => {
    const size = each === 'fill' ? Math.max(0, Math.floor(spare / fills--)) : each;
    if (each === 'fill') spare -= size;
    const span = index === wanted.length - 1 ? room : Math.min(room, size + 1);
    room -= span;
    return { size, span, align: columns[index]?.align };
  });
}

export interface Rows {
  /** Keep the array's identity between renders, or every row is fitted again. */
  columns: readonly Column[];
  /** The visible rows only. */
  rows: readonly Row[];
  /** The key of the row to paint as selected. */
  selected?: string;
  /** The columns of the screen that each row takes. */
  width: number;
  /** Whether a line of column titles comes first. */
  header?: boolean;
}

/** Items one to a line, such as chats and runs. */
export function listLines({ columns, rows, selected, width, header }: Rows, theme: Theme): string[] {
  const slots = slotsOf(columns, rows, width);
  const line = (cells: readonly string[]): string =>
    slots.map((slot, index) => fitCell(cells[index] ?? '', slot)).join('');
  const inputs = [columns, slots.map(({ span }) => span).join()];
  const titles = header ? [theme.muted(memoFor(columns, inputs, () => line(columns.map(({ title }) => title))))] : [];
  const lines = rows.map(({ key, cells }) => {
    const fitted = memoFor(cells, inputs, () => line(cells));
    return key === selected ? theme.selected(fitted) : fitted;
  });
  return [...titles, ...lines];
}

/** Stands for the space between words that other rows start with too, and the words that tell this row from them. */
export const PARTING = '\x1f';

/** Fewer columns than this, after the parting, would not tell rows apart. */
const TELLING_COLUMNS = 8;

/** `fit`, but it cuts the words before a `PARTING` if they would push those after it out of view. */
export function fitParted(text: string, width: number, align?: Column['align']): string {
  const [start = '', rest] = text.split(PARTING);
  if (rest === undefined) return fit(text, width, { align });
  const hidesRest = textWidth(start) + TELLING_COLUMNS >= width;
  const room = Math.max(Math.floor(width / 3), width - textWidth(rest) - 1);
  return fit(`${hidesRest ? fit(start, room).trimEnd() : start} ${rest}`, width, { align });
}

export function fitCell(text: string, { size, span, align }: Slot): string {
  const cell = fitParted(text, size, align);
  return span < size ? fit(cell, span, { ellipsis: '' }) : cell + ' '.repeat(span - size);
}
