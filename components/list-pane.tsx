import { memo, type ReactElement } from 'react';
import type { PaneView } from '../src/dashboard/scene/pane-view.ts';
import { Frame } from './frame.tsx';
import { Lines } from './lines.tsx';
import { List } from './list.tsx';
import { Table } from './table.tsx';

interface ListPaneProps {
  /** The scene keeps its identity while nothing in it changes. */
  view: PaneView;
}

/** One of the panes on the left: a frame, a line or a few of words, and the rows. */
export const ListPane = memo(function ListPane({ view }: ListPaneProps): ReactElement {
  const { rect, title, note, focused, lines, columns, rows, header, selectedKey } = view;
  const Rows = view.table ? Table : List;
  const width = rect.width - 2;
  return (
    <Frame {...rect} title={title} note={note} focused={focused}>
      <Lines lines={lines} width={width} margin={1} />
      {rows.length > 0 && (
        <Rows
          columns={columns}
          rows={rows}
          header={header}
          width={width}
          selected={focused ? selectedKey : undefined}
        />
      )}
    </Frame>
  );
});
