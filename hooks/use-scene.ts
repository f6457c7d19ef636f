import { useEffect, useLayoutEffect, useSyncExternalStore } from 'react';
import type { Scene } from '../src/dashboard/scene/scene.ts';
import type { Store } from '../src/dashboard/store/store.ts';
import { loadSyntax } from '../src/dashboard/text/syntax.ts';
import { useScreen } from './use-screen.ts';

/** The scene to draw. Rendering only reads the store, and everything that changes it runs in an effect. */
export function useScene(store: Store): Scene {
  const screen = useScreen();
  const scene = useSyncExternalStore(store.subscribe, () => store.sceneAt(screen));
  useLayoutEffect(() => {
    store.screen = screen;
  }, [store, screen]);
  useEffect(() => store.shown(scene), [store, scene]);
  // Deferred, so that starting the watchers and loading the highlighter do not delay the first frame.
  useEffect(() => {
    const starting = setImmediate(() => {
      store.live.start();
      // The import fails if an upgrade has removed its chunk meanwhile. Code is then shown without colours.
      loadSyntax().then(
        () => store.update(),
        () => {},
      );
    });
    return (): void => clearImmediate(starting);
  }, [store]);
  return scene;
}
