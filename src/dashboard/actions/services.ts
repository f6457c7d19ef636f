import { Refusal } from '../../base/refusal.ts';
import type { Store } from '../store/store.ts';

/** Takes in a change to the routines or the servers. A warning is shown in full, in place of the words. */
export function refreshed(store: Store, words: string, warning?: string): string {
  store.live.refresh();
  if (warning) throw new Refusal('conflict', `${words}, but:`, warning);
  return words;
}

export const stopWords = (name: string, result: string): string =>
  result === 'finishing' ? `${name} is finishing its work, then stops` : `${name} stopped`;
