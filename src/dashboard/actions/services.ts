import { Refusal } from '../../base/refusal.ts';
import type { Store } from '../store/store.ts';

/** Rereads the routines and servers after a change. A warning is thrown, as only refusals are shown in full. */
export function refreshed(store: Store, words: string, warning?: string): string {
  store.live.refresh();
  if (warning) throw new Refusal('conflict', `${words}, but:`, warning);
  return words;
}

export const stopWords = (name: string, result: string): string =>
  result === 'finishing' ? `${name} is finishing its work, then stops` : `${name} stopped`;
