import { searchPattern } from '../../base/text.ts';
import type { Turn } from '../../chats/session.ts';
import { PANES } from '../lists.ts';
import { turnKeys } from '../pages/transcript.ts';
import type { Pane } from '../panes/pane.ts';
import type { Link } from '../situation.ts';
import { FRESH_DETAIL, MAIN_PANES, type PaneId, type Place, placeOf } from '../state.ts';
import type { Store } from '../store/store.ts';
import { fieldWith } from '../text-field.ts';
import { scrolled } from '../viewport.ts';
import type { Handlers } from './dialogs.ts';

const TRAIL_KEPT = 50;
const DETAIL_STEP = 3;

type Distance = number | 'start' | 'end';

const keyIn = (pane: PaneId, item: unknown): string => (PANES[pane] as Pane<unknown>).keyOf(item);

/** Marks the newest turn that fits, and brings it into view. */
export function markTurn(store: Store, fits: (turn: Turn, index: number) => boolean): boolean {
  const turns = store.scene.sources.session?.turns ?? [];
  const marked = turnKeys(turns)[turns.findLastIndex(fits)];
  if (marked !== undefined) store.update({ marked, scroll: { key: marked, line: 0 } });
  return marked !== undefined;
}

export function showSearchHit(store: Store): void {
  const query = store.ui.pane === 'sessions' && store.ui.page === 'item' && store.scene.lists.sessions.filter;
  const pattern = query && searchPattern(query);
  if (pattern) markTurn(store, (turn) => pattern.test(turn.text));
}

export function focusPane(store: Store, pane: PaneId): void {
  store.update({ ...FRESH_DETAIL, pane, focus: 'list', trail: [] });
}

/** Selects an item, clearing a filter that would hide it. */
export function select(store: Store, pane: PaneId, key: string): void {
  const { selected, filters } = store.ui;
  const isShown = store.scene.lists[pane].items.some((item) => keyIn(pane, item) === key);
  store.update({ selected: { ...selected, [pane]: key }, ...(pane === store.ui.pane && FRESH_DETAIL) });
  if (isShown) return;
  store.update({ filters: { ...filters, [pane]: undefined } });
  if (pane === 'sessions') store.search.restart();
}

/** Goes somewhere that Esc comes back from. */
export function goTo(store: Store, { pane, key, turn, label }: Link): void {
  if (key !== undefined && !store.scene.lists[pane].all.some((item) => keyIn(pane, item) === key)) {
    store.tell(`The ${label} is not listed any more, or not yet.`, 'info');
    return;
  }
  const trail = [...store.ui.trail, placeOf(store.ui)].slice(-TRAIL_KEPT);
  store.update({ ...FRESH_DETAIL, pane, focus: 'list', trail });
  if (key !== undefined) select(store, pane, key);
  if (!turn) return;
  if (!store.scene.detail.rect) store.update({ focus: 'detail' });
  if (!markTurn(store, turn)) store.tell('That turn is not in this chat now.', 'info');
}

export function setFilter(store: Store, text: string): void {
  const { pane, filters, selected } = store.ui;
  if ((filters[pane] ?? '') === text) return;
  // A new filter starts from its best row; a cleared one keeps the item that was found.
  store.update({
    filters: { ...filters, [pane]: text },
    ...(text && { ...FRESH_DETAIL, selected: { ...selected, [pane]: undefined } }),
  });
  if (pane === 'sessions') store.search.restart();
}

export function moveSelection(store: Store, by: Distance): void {
  const { pane, page, selected } = store.ui;
  const { items, index } = store.scene.lists[pane];
  const wanted = by === 'start' ? 0 : by === 'end' ? items.length - 1 : index + by;
  const item = items[Math.max(0, Math.min(items.length - 1, wanted))];
  const key = item && keyIn(pane, item);
  if (key === undefined || (key === selected[pane] && page !== 'heartbeat')) return;
  store.update({ ...FRESH_DETAIL, page: page === 'context' ? page : 'item', selected: { ...selected, [pane]: key } });
  showSearchHit(store);
  const next = pane === 'sessions' && typeof by === 'number' && store.scene.lists.sessions.items[wanted + by];
  if (next) store.prepareChat(next.file);
}

function scrollDetail(store: Store, by: Distance): void {
  const { viewport, height, page } = store.scene.detail;
  const { log } = store.sources;
  // A log is in memory only in part. Before its edge comes into view, the part slides along.
  const reachesEdge = (): boolean =>
    typeof by === 'string' ||
    JSON.stringify(scrolled(page, store.ui.scroll, height, by)) ===
      JSON.stringify(scrolled(page, store.ui.scroll, height, by < 0 ? 'start' : 'end'));
  if (log && reachesEdge()) {
    if (by === 'start') log.toStart();
    else if (by === 'end') log.toEnd();
    else if (by < 0) log.earlier();
    else log.later();
    // Pinned, so that the new lines above or below do not move the view.
    store.update({ scroll: viewport.top });
  }
  const { detail } = store.scene;
  const scroll = scrolled(detail.page, store.ui.scroll, detail.height, by);
  store.update({ scroll: scroll ?? (log && !log.atEnd ? detail.viewport.top : undefined) });
}

function move(store: Store, by: Distance): void {
  if (store.ui.focus === 'detail') scrollDetail(store, by);
  else moveSelection(store, by);
}

function movePage(store: Store, direction: 1 | -1): void {
  const { panes, detail, ui } = store.scene;
  const rows = ui.focus === 'detail' ? detail.height : (panes.find(({ id }) => id === ui.pane)?.rows.length ?? 1);
  move(store, direction * Math.max(1, rows - 1));
}

function stepPane(store: Store, by: number): void {
  const index = Math.max(0, (MAIN_PANES as readonly PaneId[]).indexOf(store.ui.pane));
  const stays = store.ui.pane === 'attention' && by > 0;
  focusPane(store, MAIN_PANES.at(stays ? 0 : (index + by) % MAIN_PANES.length) ?? 'sessions');
}

const isOwnPage = ({ page }: Place): boolean => page === 'help' || page === 'heartbeat';

/** Undoes the latest narrowing of the view, one for each press. */
function back(store: Store): void {
  const { page, focus, trail, zoom, filters, pane, underPage } = store.ui;
  const earlier = trail.at(-1);
  const listShows = store.scene.panes.length > 0;
  if (isOwnPage(store.ui)) store.update({ ...FRESH_DETAIL, focus: 'list', ...underPage, underPage: undefined });
  else if (page === 'context') store.update(FRESH_DETAIL);
  else if (focus === 'detail' && (listShows || !earlier)) store.update({ focus: 'list', zoom: false });
  else if (filters[pane] && (!earlier || pane === 'attention')) setFilter(store, '');
  else if (earlier) store.update({ ...earlier, trail: trail.slice(0, -1) });
  else if (zoom) store.update({ zoom: false });
  else store.update({ ...FRESH_DETAIL, pane: pane === 'attention' ? 'sessions' : pane });
}

function togglePage(store: Store, page: 'help' | 'heartbeat'): void {
  const { ui } = store;
  if (ui.page === page) back(store);
  else store.update({ ...FRESH_DETAIL, page, focus: 'detail', underPage: isOwnPage(ui) ? ui.underPage : placeOf(ui) });
}

function openAttention(store: Store): void {
  store.update({ selected: { ...store.ui.selected, attention: undefined } });
  goTo(store, { label: 'list', pane: 'attention' });
}

function open(store: Store): void {
  const { link } = store.scene;
  if (link && (link.onEnter || store.ui.focus === 'detail')) goTo(store, link);
  else store.update({ focus: 'detail' });
}

export const NAVIGATION_ACTIONS = {
  down: (store): void => move(store, 1),
  up: (store): void => move(store, -1),
  'page-down': (store): void => movePage(store, 1),
  'page-up': (store): void => movePage(store, -1),
  first: (store): void => move(store, 'start'),
  last: (store): void => move(store, 'end'),
  'detail-down': (store): void => scrollDetail(store, DETAIL_STEP),
  'detail-up': (store): void => scrollDetail(store, -DETAIL_STEP),
  'focus-detail': (store): void => store.update({ focus: 'detail' }),
  'focus-list': (store): void => (store.ui.page === 'help' ? back(store) : store.update({ focus: 'list' })),
  'next-pane': (store): void => stepPane(store, 1),
  'previous-pane': (store): void => stepPane(store, -1),
  sessions: (store): void => focusPane(store, 'sessions'),
  subagents: (store): void => focusPane(store, 'subagents'),
  routines: (store): void => focusPane(store, 'routines'),
  webhook: (store): void => focusPane(store, 'webhook'),
  processes: (store): void => focusPane(store, 'processes'),
  attention: (store): void => (store.ui.pane === 'attention' ? back(store) : openAttention(store)),
  heartbeat: (store): void => togglePage(store, 'heartbeat'),
  help: (store): void => togglePage(store, 'help'),
  open,
  follow: (store): void => store.scene.link && goTo(store, store.scene.link),
  back,
  filter: (store): void => {
    const { filters, pane, page } = store.ui;
    store.update({
      dialog: { kind: 'filter', field: fieldWith(filters[pane]) },
      focus: 'list',
      page: page === 'context' ? page : 'item',
    });
  },
  palette: (store): void => store.update({ dialog: { kind: 'palette', field: fieldWith(), index: 0 } }),
} satisfies Handlers;
