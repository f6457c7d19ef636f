import { Pacer } from '../../app/overview/pacer.ts';
import { searchSessions } from '../../chats/search-sessions.ts';
import { showSearchHit } from '../actions/navigation.ts';
import type { Store } from './store.ts';

const SHOW_HITS_MS = 40;

/** Searches all transcripts for the Sessions filter's text, and shows the chats as they are found. */
export class TranscriptSearch {
  #current: AbortController | undefined;

  constructor(private readonly store: Store) {}

  stop(): void {
    this.#current?.abort();
  }

  restart(): void {
    this.stop();
    const { store } = this;
    const query = store.ui.filters.sessions?.trim() ?? '';
    if (query === '' && !store.ui.searching && store.ui.found.size === 0) return;
    store.update({ found: new Set(), searching: query !== '' });
    if (query === '') return;
    this.#current = new AbortController();
    const { signal } = this.#current;
    store.perform(() => this.#search(query, signal));
  }

  async #search(query: string, signal: AbortSignal): Promise<void> {
    const { store } = this;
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
}
