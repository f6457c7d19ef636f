import { useEffect, useLayoutEffect, useSyncExternalStore } from 'react';
import type { Scene } from '../src/dashboard/scene/scene.ts';
import type { Store } from '../src/dashboard/store/store.ts';
import { loadSyntax } from '../src/dashboard/text/syntax.ts';
import { useScreen } from './use-screen.ts';

/** The scene to draw. Rendering only reads the store: all that changes it is an effect. */
export function useScene(store: Store): Scene {
  const screen = useScreen();
  const scene = useSyncExternalStore(store.subscribe, () => store.sceneAt(screen));
  useLayoutEffect(() => {
    store.screen = screen;
  }, [store, screen]);
  useEffect(() => store.shown(scene), [store, scene]);
  // After the first frame, which watching, reading the rest and loading the syntax colours would only delay.
  useEffect(() => {
    const starting = setImmediate(() => {
      store.live.start();
      // Should an upgrade have removed its file meanwhile, code stays plain.
      loadSyntax().then(
        () => store.update(),
        () => {},
      );
    });
    return (): void => clearImmediate(starting);
  }, [store]);
  return scene;
}
