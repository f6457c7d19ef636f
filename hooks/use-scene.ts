import { useEffect, useSyncExternalStore } from 'react';
import type { Scene } from '../src/dashboard/scene.ts';
import { handleKey } from '../src/dashboard/store/handle-key.ts';
import type { Store } from '../src/dashboard/store/store.ts';
import { useKeys } from './use-keys.ts';
import { useScreen } from './use-screen.ts';

/** Joins the store to React: keys go in, and the scene to draw comes out. */
export function useScene(store: Store): Scene {
  store.screen = useScreen();
  useKeys((key) => handleKey(store, key));
  // After the first frame, which watching and reading the rest would only delay.
  useEffect(() => {
    const starting = setImmediate(() => store.live.start());
    return (): void => clearImmediate(starting);
  }, [store]);
  return useSyncExternalStore(store.subscribe, () => store.scene);
}
