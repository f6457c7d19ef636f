import { Pacer } from '../../../app/overview/pacer.ts';
import { searchPattern } from '../../../base/text.ts';
import { searchSessions } from '../../../chats/search-sessions.ts';
import { listIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { chatList } from './list.ts';
import { markTurn } from './marks.ts';

const SHOW_HITS_MS = 40;

const searches = new WeakMap<Store, AbortController>();

export function showSearchHit(store: Store): void {
  const query = store.ui.pane === 'sessions' && store.ui.page === 'item' && listIn(store.scene.lists, chatList).filter;
  const pattern = query && searchPattern(query);
  if (pattern) markTurn(store, (turn) => pattern.test(turn.text));
}

async function search(store: Store, query: string, signal: AbortSignal): Promise<void> {
  const found = new Set<string>();
  const pacer = new Pacer(SHOW_HITS_MS, () => signal.aborted || store.update({ found: new Set(found) }));
  // The key that asked for this is drawn first.
  await new Promise(setImmediate);
  const files = store.live.overview.sessions.map(({ file }) => file);
  try {
    for await (const { file } of searchSessions(store.context, query, { files, signal })) {
      found.add(file);
      pacer.request();
    }
  } finally {
    pacer.cancel();
    if (!signal.aborted) store.update({ found, searching: store.live.overview.loading });
  }
  if (!signal.aborted && store.ui.scroll === undefined) showSearchHit(store);
}

/** Searches all transcripts for the filter's text, and shows the chats as they are found. */
export function restartSearch(store: Store): void {
  if (!searches.has(store)) void store.closing.then(() => searches.get(store)?.abort());
  searches.get(store)?.abort();
  const current = new AbortController();
  searches.set(store, current);
  const query = store.ui.filters.sessions?.trim() ?? '';
  if (query === '' && !store.ui.searching && store.ui.found.size === 0) return;
  store.update({ found: new Set(), searching: query !== '' });
  if (query !== '' && !store.isClosing) store.perform(() => search(store, query, current.signal));
}
