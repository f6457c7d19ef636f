import { memo, type ReactElement } from 'react';
import type { PaneView } from '../src/dashboard/scene/pane-view.ts';
import { Frame } from './frame.tsx';
import { Table } from './table.tsx';

/** One of the panes on the left. The scene reuses `view` while it is unchanged, so that `memo` skips the render. */
export const ListPane = memo(function ListPane({ view }: { view: PaneView }): ReactElement {
  const { rect, title, note, focused, text, table, columns, rows, header, selected } = view;
  return (
    <Frame {...rect} title={title} note={note} focused={focused} lines={text}>
      {table && rows.length > 0 && (
        <Table columns={columns} rows={rows} header={header} selected={selected} width={rect.width - 2} />
      )}
    </Frame>
  );
});
