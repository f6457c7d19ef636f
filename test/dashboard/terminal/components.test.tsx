import { stripVTControlCharacters } from 'node:util';
import { Box } from 'ink';
import { render } from 'ink-testing-library';
import { expect, test } from 'vitest';
import { Frame, Lines } from '../../../components/frame.tsx';
import { type Column, Table } from '../../../components/table.tsx';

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
  const frame = <Frame left={0} top={0} width={12} height={2} title="Sub-agents" note="12" ascii focused />;
  expect(draw(frame, 2)).toEqual(['+= Sub-a~ =+', '+==========+']);
});

test.each([1, 'b'])('a table fits its cells, and paints all of row %j', (selected) => {
  const columns: Column[] = [
    { title: 'CHAT', width: 'fill' },
    { title: 'N', width: 3, align: 'right' },
  ];
  const rows = [
    { key: 'a', cells: ['日本語のチャット', '14'] },
    { key: 'b', cells: ['cli', '6'] },
  ];
  const paint = (line) => line.replaceAll(' ', '_');
  const table = <Table columns={columns} rows={rows} selected={selected} width={12} header paintSelected={paint} />;
  expect(draw(table, 3)).toEqual(['CHAT       N', '日本語…   14', 'cli________6']);
});
