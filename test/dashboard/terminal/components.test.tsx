import { stripVTControlCharacters } from 'node:util';
import { Box } from 'ink';
import { render } from 'ink-testing-library';
import { expect, test } from 'vitest';
import { Frame } from '../../../components/frame.tsx';
import { Lines } from '../../../components/lines.tsx';
import { Table } from '../../../components/table.tsx';
import { ThemeProvider, useTheme } from '../../../hooks/use-theme.ts';
import type { Column } from '../../../src/dashboard/text/cells.ts';
import { listLines } from '../../../src/dashboard/text/cells.ts';
import { UNSTYLED } from '../../../src/dashboard/text/theme.ts';

const List = (rows) => <Lines lines={listLines(rows, useTheme().theme)} width={rows.width} />;

function draw(element, height = 4) {
  const { lastFrame, unmount } = render(<Box height={height}>{element}</Box>);
  const lines = stripVTControlCharacters(lastFrame()).split('\n');
  unmount();
  return lines;
}

test('a frame sets its title and note into the border', () => {
  const frame = (
    <Frame left={1} top={0} width={20} height={4} title="1 Chats" note="12">
      <Lines lines={['', 'a line that is far too long']} width={18} />
    </Frame>
  );
  expect(draw(frame)).toEqual([
    ' ╭─ 1 Chats ─── 12 ─╮',
    ' │                  │',
    ' │a line that is far│',
    ' ╰──────────────────╯',
  ]);
});

test('a narrow frame drops its note and cuts its title', () => {
  const frame = (
    <ThemeProvider value={{ theme: UNSTYLED, ascii: true }}>
      <Frame left={0} top={0} width={12} height={2} title="Sub-agents" note="12" focused />
    </ThemeProvider>
  );
  expect(draw(frame, 2)).toEqual(['+= Sub-a~ =+', '+==========+']);
});

test.each([Table, List])('%o fits its cells, and paints all of the selected row', (Rows) => {
  const columns: Column[] = [
    { title: 'CHAT', width: 'fill' },
    { title: 'N', width: 'fit', align: 'right' },
  ];
  const rows = [
    { key: 'a', cells: ['日本語のチャット', '\x1b[1m140\x1b[22m'] },
    { key: 'b', cells: ['cli', '6'] },
  ];
  const theme = { ...UNSTYLED, selected: (line) => line.replaceAll(' ', '_') };
  const table = (
    <ThemeProvider value={{ theme, ascii: false }}>
      <Rows columns={columns} rows={rows} selected="b" width={12} header />
    </ThemeProvider>
  );
  expect(draw(table, 3)).toEqual(['CHAT       N', '日本語…  140', 'cli________6']);
});
