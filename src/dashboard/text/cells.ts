import { fit, textWidth } from './width.ts';

export interface Column {
  title: string;
  /** Columns marked 'fill' share what the others leave. One marked 'fit' is as wide as its widest cell. */
  width: number | 'fill' | 'fit';
  align?: 'left' | 'right';
}

export interface Row {
  key: string;
  /** One for each column. They may be painted. */
  cells: readonly string[];
}

/** The room of one column. `span` adds the gap after it, and is cut short where the row ends. */
export interface Slot {
  size: number;
  span: number;
  align: Column['align'];
}

export function slotsOf(columns: readonly Column[], rows: readonly Row[], width: number): Slot[] {
  const wanted = columns.map((column, index) => {
    if (column.width !== 'fit') return column.width;
    return Math.max(textWidth(column.title), ...rows.map(({ cells }) => textWidth(cells[index] ?? '')));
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

export function fitCell(text: string, { size, span, align }: Slot): string {
  const cell = fit(text, size, { align });
  return span < size ? fit(cell, span, { ellipsis: '' }) : cell + ' '.repeat(span - size);
}
