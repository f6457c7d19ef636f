import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useTheme } from '../hooks/use-theme.ts';
import type { DetailView } from '../src/dashboard/scene/detail-view.ts';
import { textWidthIn } from '../src/dashboard/scene/layout.ts';
import { Frame } from './frame.tsx';
import { Help } from './help.tsx';
import { Table } from './table.tsx';

/** The selected item or a full page, when the screen has room for it. */
export function DetailPane({ view }: { view: DetailView }): ReactElement | null {
  const { theme } = useTheme();
  const { rect, page, note, focused, lines, viewport, height } = view;
  if (!rect) return null;
  const title = focused ? theme.bold(theme.accent(page.title)) : page.title;
  const frame = { ...rect, title, note: theme.muted(note), focused };
  if (page.table) {
    const head = lines.slice(0, lines.length - viewport.lines.length);
    const rows = page.table.rows.slice(viewport.top.line, viewport.top.line + height - 1);
    return (
      <Frame {...frame} lines={head}>
        <Box paddingLeft={1}>
          <Table columns={page.table.columns} rows={rows} width={textWidthIn(rect)} header />
        </Box>
      </Frame>
    );
  }
  if (!page.helpColumns) return <Frame {...frame} lines={lines} />;
  return (
    <Frame {...frame}>
      <Help columns={page.helpColumns} top={viewport.top.line} width={textWidthIn(rect)} height={height} />
    </Frame>
  );
}
