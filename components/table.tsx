import { Box, Text } from 'ink';
import inkTable from 'ink-table';
import { createContext, type PropsWithChildren, type ReactElement, use } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import { fitCell, type Rows, type Slot, slotsOf } from '../src/dashboard/text/cells.ts';
import { fit } from '../src/dashboard/text/width.ts';

// The package is CommonJS, so its default import is its exports object, whatever its types say.
const InkTable = (inkTable as unknown as { default: typeof inkTable }).default;

const GridContext = createContext<{ slots: Slot[]; headings: string[] }>({ slots: [], headings: [] });

type CellProps = PropsWithChildren<{ column?: number }>;

/** ink-table pads a value by its `.length`, which is wrong for colours and wide characters, so this fits it again. */
function Cell({ column = 0, children }: CellProps): ReactElement {
  const span = use(GridContext).slots[column]?.span ?? 0;
  return <Text>{fit(String(children).slice(1), span, { ellipsis: '' })}</Text>;
}

function Heading({ column = 0 }: CellProps): ReactElement | null {
  const heading = use(GridContext).headings[column];
  return heading ? <Text>{heading}</Text> : null;
}

/** The pane's frame is the table's border, and rules between rows would halve the rows that fit. */
function NoRule(): null {
  return null;
}

/**
 * Figures in rows and columns, laid out by ink-table. This adds what ink-table lacks:
 * cells are cut to their column and aligned, and the selected row is painted.
 */
export function Table({ columns, rows, selected, width, header }: Rows): ReactElement {
  const { theme } = useTheme();
  const slots = slotsOf(columns, rows, width);
  // Titles can be empty, and so cannot name a column alone.
  const names = columns.map(({ title }, index) => `${index} ${title}`);
  const data = rows.map(({ key, cells }) => {
    const paint = key === selected ? theme.selected : String;
    return Object.fromEntries(slots.map((slot, index) => [names[index], paint(fitCell(cells[index] ?? '', slot))]));
  });
  const headings = header ? slots.map((slot, index) => theme.muted(fitCell(columns[index]?.title ?? '', slot))) : [];
  return (
    <GridContext value={{ slots, headings }}>
      <Box flexDirection="column" flexShrink={0} width={width}>
        <InkTable data={data} columns={names} header={Heading} cell={Cell} skeleton={NoRule} />
      </Box>
    </GridContext>
  );
}
