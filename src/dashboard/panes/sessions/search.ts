import { Pacer } from '../../../app/overview/pacer.ts';
import { searchPattern } from '../../../base/search-pattern.ts';
import { withCommas } from '../../../base/text.ts';
import { turnHolds } from '../../../chats/search/matches.ts';
import { searchSessions } from '../../../chats/search/search-sessions.ts';
import { listIn, nearestIndex } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { withoutColours } from '../../text/format.ts';
import { piecesOf } from '../../text/pieces.ts';
import { chatList } from './list.ts';
import { markedTurn, markTurn, stepMark } from './marks.ts';
import { turnsIn } from './transcript.ts';

const SHOW_HITS_MS = 40;

interface Search {
  stop: AbortController;
  /** The ids of the turns that hold the text, oldest first, by their chat's file. */
  hits: Map<string, string[]>;
}

const searches = new WeakMap<Store, Search>();

function queryOf({ ui, scene }: Store): string {
  return ui.pane === 'sessions' && ui.page === 'item' ? listIn(scene.lists, chatList).filter : '';
}

function hitsInSelected(store: Store): string[] {
  return searches.get(store)?.hits.get(listIn(store.scene.lists, chatList).selectedKey ?? '') ?? [];
}

/** Marks a turn, and scrolls down to the match if that is not in the turn's first screenful. */
function showHit(store: Store, turnId: string | undefined): void {
  if (!markTurn(store, turnId)) return;
  const pattern = searchPattern(queryOf(store));
  const holds = (text: string): boolean => pattern.test(withoutColours(text));
  const piece = piecesOf(withoutColours(markedTurn(store.scene)?.text ?? '')).findIndex(({ text }) => holds(text));
  const { page, height } = store.scene.detail;
  const block = page.blocks.find(({ key }) => key === `${turnId}/${piece}`);
  const line = block?.lines().findIndex(holds) ?? 0;
  if (block && (piece > 0 || line > height - 3))
    store.update({ scroll: { key: block.key, line: Math.max(0, line - 2) } });
}

/** Goes to the selected chat's newest hit. */
export function showSearchHit(store: Store): void {
  if (!queryOf(store)) return;
  const pattern = searchPattern(queryOf(store));
  const held = turnsIn(store.scene.source).findLast((turn) => turnHolds(turn, pattern));
  showHit(store, held?.turn_id ?? hitsInSelected(store).at(-1));
}

/** While a search has a turn marked, the mark goes from hit to hit. Otherwise it goes from turn to turn. */
export function stepHitOrTurn(store: Store, by: 1 | -1): void {
  const hits = queryOf(store) ? hitsInSelected(store) : [];
  const from = hits.indexOf(store.ui.marked ?? '');
  if (from < 0) {
    stepMark(store, by);
    return;
  }
  const index = nearestIndex(hits, from + by);
  showHit(store, hits[index]);
  store.tell(`Hit ${withCommas(index + 1)} of ${withCommas(hits.length)} in this chat`, 'info');
}

async function search(store: Store, query: string, { stop: { signal }, hits }: Search): Promise<void> {
  const pacer = new Pacer(SHOW_HITS_MS, () => signal.aborted || store.update({ found: new Set(hits.keys()) }));
  // Let the frame for the key that started this search be drawn first.
  await new Promise(setImmediate);
  const files = store.live.overview.sessions.map(({ file }) => file);
  const options = { files, signal, hurry: true, readOnly: store.options.readOnly };
  try {
    for await (const { file, matches } of searchSessions(store.context, query, options)) {
      if (!hits.has(file)) {
        hits.set(file, []);
        pacer.request();
      }
      hits.get(file)?.push(...matches.map(({ turn_id }) => turn_id));
    }
  } finally {
    pacer.cancel();
    if (!signal.aborted) store.update({ found: new Set(hits.keys()), searching: store.live.overview.loading });
  }
  if (!signal.aborted && store.ui.scroll === undefined) showSearchHit(store);
}

/** Searches all transcripts for the filter's text, and shows the chats as they are found. */
export function restartSearch(store: Store): void {
  if (!searches.has(store)) void store.operations.closing.then(() => searches.get(store)?.stop.abort());
  searches.get(store)?.stop.abort();
  const current: Search = { stop: new AbortController(), hits: new Map() };
  searches.set(store, current);
  const query = store.ui.filters.sessions?.trim() ?? '';
  if (query === '' && !store.ui.searching && store.ui.found.size === 0) return;
  store.update({ found: new Set(), searching: query !== '' });
  if (query !== '' && !store.operations.isClosing) store.perform(() => search(store, query, current));
}
