import { memo, type ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import type { PaneView } from '../src/dashboard/scene/pane-view.ts';
import { listLines } from '../src/dashboard/text/cells.ts';
import { Frame } from './frame.tsx';
import { Table } from './table.tsx';

interface ListPaneProps {
  /** The scene keeps its identity while nothing in it changes. */
  view: PaneView;
}

/** One of the panes on the left: a frame, a line or a few of words, and the rows. */
export const ListPane = memo(function ListPane({ view }: ListPaneProps): ReactElement {
  const { rect, title, note, focused, lines, columns, rows, header, selectedKey } = view;
  const { theme } = useTheme();
  const frame = { ...rect, title, note, focused };
  const words = lines.map((line) => ` ${line}`);
  const list = { columns, rows, header, width: rect.width - 2, selected: focused ? selectedKey : undefined };
  if (!view.table || rows.length === 0) return <Frame {...frame} lines={[...words, ...listLines(list, theme)]} />;
  return (
    <Frame {...frame} lines={words}>
      <Table {...list} />
    </Frame>
  );
});
