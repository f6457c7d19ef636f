import { memo, type ReactElement } from 'react';
import type { PaneView } from '../src/dashboard/scene/pane-view.ts';
import { Frame } from './frame.tsx';
import { Table } from './table.tsx';

interface ListPaneProps {
  /** The scene keeps its identity while nothing in it changes. */
  view: PaneView;
}

/** One of the panes on the left: a frame, a line or a few of words, and the rows. */
export const ListPane = memo(function ListPane({ view }: ListPaneProps): ReactElement {
  const { rect, title, note, focused, text, table, columns, rows, header, selected } = view;
  return (
    <Frame {...rect} title={title} note={note} focused={focused} lines={text}>
      {table && rows.length > 0 && (
        <Table columns={columns} rows={rows} header={header} selected={selected} width={rect.width - 2} />
      )}
    </Frame>
  );
});
