/**
 * ink-table lays out the rows. It measures by `.length` and has no selection or truncation, so each of its rows holds
 * one cell with the row's index, and that cell draws the row from a context. The grid then changes only with the
 * number of rows, and a moved selection redraws two lines.
 */
import { Box, Text } from 'ink';
import inkTable from 'ink-table';
import { createContext, memo, type PropsWithChildren, type ReactElement, use, useMemo } from 'react';
import { fit } from '../src/dashboard/text.ts';

// The package is CommonJS, so its default import is its exports object, whatever its types say.
const InkTable = (inkTable as unknown as { default: typeof inkTable }).default;

export interface Column {
  title: string;
  /** Columns marked 'fill' share what the others leave. */
  width: number | 'fill';
  align?: 'left' | 'right';
}

export interface Row {
  key: string;
  cells: readonly string[];
}

type Paint = (line: string) => string;

export interface TableProps {
  /** Keep the array's identity between renders, or every row is fitted again. */
  columns: readonly Column[];
  /** The visible rows only. */
  rows: readonly Row[];
  /** The selected row's index in `rows`, or its key. */
  selected?: number | string;
  width: number;
  /** Whether a line of column titles comes first. */
  header?: boolean;
  paintSelected: Paint;
  paintHeader?: Paint;
  /** Marks a cell that was cut. */
  ellipsis?: string;
}

type Format = (cells: readonly string[]) => string;

const GAP = ' ';
const GRID_COLUMNS: 'index'[] = ['index'];

const TableContext = createContext<TableProps & { format: Format }>(undefined as never);

function lineFormat(columns: readonly Column[], width: number, ellipsis: string | undefined): Format {
  let fills = columns.filter((column) => column.width === 'fill').length;
  let spare = columns.reduce((left, column) => left - (column.width === 'fill' ? 0 : column.width), width);
  spare = Math.max(0, spare - GAP.length * (columns.length - 1));
  const sized = columns.map((column) => {
    if (column.width !== 'fill') return { align: column.align, size: column.width };
    const size = Math.floor(spare / fills--);
    spare -= size;
    return { align: column.align, size };
  });
  return (cells) => {
    const fitted = sized.map(({ size, align }, index) => fit(cells[index] ?? '', size, { align, ellipsis }));
    return fit(fitted.join(GAP), width, { ellipsis: '' });
  };
}

const Line = memo(function Line(props: { cells: readonly string[]; format: Format; paint?: Paint }): ReactElement {
  const { cells, format, paint = String } = props;
  return <Text>{paint(format(cells))}</Text>;
});

function HeaderCell(): ReactElement | null {
  const { columns, header, format, paintHeader } = use(TableContext);
  const titles = useMemo(() => columns.map((column) => column.title), [columns]);
  return header ? <Line cells={titles} format={format} paint={paintHeader} /> : null;
}

function RowCell({ children }: PropsWithChildren): ReactElement | null {
  const { rows, selected, format, paintSelected } = use(TableContext);
  const index = Number(children);
  const row = rows[index];
  if (!row) return null;
  const isSelected = selected === index || selected === row.key;
  return <Line cells={row.cells} format={format} paint={isSelected ? paintSelected : undefined} />;
}

function NoRule(): null {
  return null;
}

const Grid = memo(function Grid({ rowCount, width }: { rowCount: number; width: number }): ReactElement {
  const data = Array.from({ length: rowCount }, (_, index) => ({ index }));
  return (
    <Box flexDirection="column" flexShrink={0} width={width}>
      <InkTable data={data} columns={GRID_COLUMNS} header={HeaderCell} cell={RowCell} skeleton={NoRule} />
    </Box>
  );
});

export function Table(props: TableProps): ReactElement {
  const { columns, rows, width, ellipsis } = props;
  const format = useMemo(() => lineFormat(columns, width, ellipsis), [columns, width, ellipsis]);
  return (
    <TableContext value={{ ...props, format }}>
      <Grid rowCount={rows.length} width={width} />
    </TableContext>
  );
}
