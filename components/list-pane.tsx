import { memo, type ReactElement } from 'react';
import type { PaneView } from '../src/dashboard/pane-view.ts';
import type { Theme } from '../src/dashboard/theme.ts';
import { Frame, Lines } from './frame.tsx';
import { Table } from './table.tsx';

interface ListPaneProps {
  view: PaneView;
  theme: Theme;
  ascii: boolean;
}

export const ListPane = memo(function ListPane({ view, theme, ascii }: ListPaneProps): ReactElement {
  const { rect, title, note, focused, lines, columns, rows, header, selectedKey } = view;
  return (
    <Frame
      {...rect}
      title={title}
      note={note}
      focused={focused}
      ascii={ascii}
      paintBorder={focused ? theme.accent : theme.muted}
    >
      {lines.length > 0 && <Lines lines={lines} width={rect.width - 2} margin={1} />}
      {rows.length > 0 && (
        <Table
          columns={columns}
          rows={rows}
          header={header}
          width={rect.width - 2}
          selected={focused ? selectedKey : undefined}
          paintSelected={theme.selected}
          paintHeader={theme.muted}
        />
      )}
    </Frame>
  );
});
