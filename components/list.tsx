import type { ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { rememberFor } from '../src/dashboard/pages/page.ts';
import { type Column, fitCell, type Row, slotsOf } from '../src/dashboard/text/cells.ts';
import { Lines } from './lines.tsx';

export interface ListProps {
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

/** Items one to a line, such as chats and runs. It is one node to Ink, so a moved selection needs no new layout. */
export function List({ columns, rows, selected, width, header }: ListProps): ReactElement {
  const { theme } = useTheme();
  const slots = slotsOf(columns, rows, width);
  const sizes = slots.map(({ span }) => span).join();
  const line = (cells: readonly string[]): string =>
    rememberFor(cells, [columns, sizes], () => slots.map((slot, index) => fitCell(cells[index] ?? '', slot)).join(''));
  const titles = header ? [theme.muted(line(columns.map(({ title }) => title)))] : [];
  const lines = rows.map(({ key, cells }) => (key === selected ? theme.selected(line(cells)) : line(cells)));
  return <Lines lines={[...titles, ...lines]} width={width} />;
}
