import { useInput, usePaste } from 'ink';
import { type Key, keyFromPaste, keysFromInput } from '../src/dashboard/input/keys.ts';
import { useScreen } from './use-screen.ts';

/**
 * Calls `onKey` for every key but Ctrl-Z, which suspends. Keys that arrive together are handled with no render
 * between them, so `onKey` must read its state from a store, not from the last render.
 */
export function useKeys(onKey: (key: Key) => void): void {
  const screen = useScreen();
  useInput((input, flags) => {
    for (const key of keysFromInput(input, flags)) {
      if (key.name === 'ctrl+z') screen.suspend();
      else onKey(key);
    }
  });
  usePaste((text) => onKey(keyFromPaste(text)));
}
