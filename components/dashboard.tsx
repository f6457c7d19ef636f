import { Box } from 'ink';
import { type ReactElement, useMemo } from 'react';
import { useKeys } from '../hooks/use-keys.ts';
import { useMouse } from '../hooks/use-mouse.ts';
import { useScene } from '../hooks/use-scene.ts';
import { useScreen } from '../hooks/use-screen.ts';
import { useShownFor } from '../hooks/use-shown-for.ts';
import { ThemeProvider } from '../hooks/use-theme.ts';
import { useTitle } from '../hooks/use-title.ts';
import { handleKey } from '../src/dashboard/actions/handle-key.ts';
import { handleMouse } from '../src/dashboard/actions/handle-mouse.ts';
import { keyOfBinding } from '../src/dashboard/binding.ts';
import { SMALLEST } from '../src/dashboard/scene/layout.ts';
import { clickMeaning } from '../src/dashboard/scene/target.ts';
import type { Store } from '../src/dashboard/store/store.ts';
import { wrap } from '../src/dashboard/text/width.ts';
import { DetailPane } from './detail-pane.tsx';
import { Docked } from './dialogs/docked.tsx';
import { Footer } from './footer.tsx';
import { Header } from './header.tsx';
import { Lines } from './lines.tsx';
import { ListPane } from './list-pane.tsx';

interface DashboardProps {
  /** Holds all state. Keys and clicks go to it, and the scene comes from it. */
  store: Store;
}

/** The scene has placed every part, so each is drawn from its own piece of it. */
function SceneParts({ store }: DashboardProps): ReactElement {
  const { columns, rows } = useScreen();
  const scene = useScene(store);
  const { theme, summaries, waiting, readOnly, panes, detail, dock, tour, footer } = scene;
  const ascii = store.isAscii;
  const appearance = useMemo(() => ({ theme, ascii }), [theme, ascii]);
  const shownFor = useShownFor(() => clickMeaning(scene));
  const isActive = store.saved.preferences.mouse;
  useMouse((mouse) => store.guard(() => handleMouse(store, mouse, shownFor)), { isActive });
  useTitle(waiting > 0 ? `(${waiting}) arka` : 'arka');

  if (columns < SMALLEST.columns || rows < SMALLEST.rows) {
    const words = `Too small. ${keyOfBinding(store.keymap, 'quit')} quits.`;
    return <Lines lines={wrap(words, columns).slice(0, rows)} width={columns} />;
  }
  return (
    <ThemeProvider value={appearance}>
      <Header summaries={summaries} waiting={waiting} demo={store.options.demo} readOnly={readOnly} width={columns} />
      {panes.map((view) => (
        <ListPane key={view.id} view={view} />
      ))}
      <DetailPane view={detail} />
      {dock && <Docked dock={dock} />}
      <Footer view={footer} tour={tour} width={columns} />
    </ThemeProvider>
  );
}

/** The whole screen. It handles the keys, and itself renders again only when the terminal is resized. */
export function Dashboard({ store }: DashboardProps): ReactElement {
  const { columns, rows } = useScreen();
  useKeys((key) => store.guard(() => handleKey(store, key)));
  return (
    <Box width={columns} height={rows} flexDirection="column" justifyContent="space-between">
      <SceneParts store={store} />
    </Box>
  );
}
