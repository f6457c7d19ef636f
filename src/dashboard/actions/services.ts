import type { Store } from '../store/store.ts';

/** Rereads the routines and servers after a change. Returns the notice to show. */
export function refreshed(store: Store, words: string): string {
  store.live.refresh();
  return words;
}

/** As `refreshed`, but with a warning it shows both in a box, and returns nothing. */
export function refreshedWithWarning(store: Store, words: string, warning: string | undefined): string | undefined {
  if (!warning) return refreshed(store, words);
  store.tell(refreshed(store, `${words}\n${warning}`), 'warned');
  return undefined;
}

export const stopWords = (name: string, result: string): string =>
  result === 'finishing' ? `${name} is finishing its work, then stops` : `${name} stopped`;
