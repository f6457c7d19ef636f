import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useScene } from '../hooks/use-scene.ts';
import { SMALLEST } from '../src/dashboard/layout.ts';
import type { Store } from '../src/dashboard/store/store.ts';
import { wrap } from '../src/dashboard/text.ts';
import { Lines } from './frame.tsx';
import { ListPane } from './list-pane.tsx';
import { TextPane } from './text-pane.tsx';

export function Dashboard({ store }: { store: Store }): ReactElement {
  const { header, footer, panes, detail, dock, theme } = useScene(store);
  const { isAscii: ascii, screen } = store;
  const { columns, rows } = screen;
  if (columns < SMALLEST.columns || rows < SMALLEST.rows) {
    return <Lines lines={wrap('Too small. q quits.', columns).slice(0, rows)} width={columns} />;
  }
  return (
    <Box width={columns} height={rows} flexDirection="column" justifyContent="space-between">
      <Lines lines={[header]} width={columns} />
      {panes.map((view) => (
        <ListPane key={view.id} view={view} theme={theme} ascii={ascii} />
      ))}
      {detail.rect && (
        <TextPane
          rect={detail.rect}
          title={detail.title}
          note={detail.note}
          lines={detail.lines}
          focused={detail.focused}
          paintBorder={detail.focused ? theme.accent : theme.muted}
          ascii={ascii}
        />
      )}
      {dock && (
        <TextPane
          rect={dock.rect}
          title={theme.bold(dock.title)}
          lines={dock.lines}
          focused
          paintBorder={theme[dock.tone]}
          ascii={ascii}
        />
      )}
      <Lines lines={[footer]} width={columns} />
    </Box>
  );
}
