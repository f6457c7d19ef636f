import { fieldWith } from '../input/text-field.ts';
import { type List, listIn, numberedPanes } from '../list.ts';
import { openPage } from '../pane.ts';
import type { Link } from '../situation.ts';
import { FIRST_STATE, FRESH_DETAIL, type PaneId, placeOf } from '../state.ts';
import type { Store } from '../store/store.ts';

const TRAIL_KEPT = 50;

export function focusPane(store: Store, pane: PaneId): void {
  store.update({ ...FRESH_DETAIL, pane, focus: 'list', trail: [], listTops: {} });
}

const hasItem = ({ spec }: List, items: readonly unknown[], key: string): boolean =>
  items.some((item) => spec.keyOf(item) === key);

function notifyFiltered(store: Store, pane: PaneId): void {
  store.parts.panes.find(({ list }) => list.id === pane)?.onFiltered?.(store);
}

/** Selects an item, clearing a filter that would hide it. */
export function select(store: Store, pane: PaneId, key: string): void {
  const { selected, filters } = store.ui;
  const list = listIn(store.scene.lists, pane);
  const isHidden = !hasItem(list, list.items, key);
  store.update({
    selected: { ...selected, [pane]: key },
    ...(pane === store.ui.pane && FRESH_DETAIL),
    ...(isHidden && { filters: { ...filters, [pane]: undefined } }),
  });
  if (isHidden) notifyFiltered(store, pane);
}

/** Follows a link, and remembers the place for Esc to return to. */
export function goTo(store: Store, link: Link): void {
  const { pane, key, label } = link;
  const list = listIn(store.scene.lists, pane);
  if (key !== undefined && !hasItem(list, list.all, key)) {
    store.tell(`The ${label} is not listed any more, or not yet.`, 'info');
    return;
  }
  const trail = [...store.ui.trail, placeOf(store.ui)].slice(-TRAIL_KEPT);
  store.update({ ...FRESH_DETAIL, pane, focus: 'list', trail });
  if (key !== undefined) select(store, pane, key);
  store.pane.onArrived?.(store, link);
}

export function setFilter(store: Store, text: string): void {
  const { pane, filters, selected } = store.ui;
  if ((filters[pane] ?? '') === text) return;
  // A new filter starts from its best row; a cleared one keeps the item that was found.
  store.update({
    filters: { ...filters, [pane]: text },
    ...(store.pane.list.searches && { found: new Set() }),
    ...(text && { ...FRESH_DETAIL, selected: { ...selected, [pane]: undefined } }),
  });
  notifyFiltered(store, pane);
}

/** Moves the focus to the detail if the screen shows only the list. */
export function revealDetail(store: Store): void {
  if (!store.scene.detail.rect) store.update({ focus: 'detail' });
}

export function stepPane(store: Store, by: number): void {
  const numbered = numberedPanes(store.scene.lists);
  const index = numbered.indexOf(store.ui.pane);
  // From a pane that has no number, forward is the first and back is the last.
  focusPane(store, numbered.at(index < 0 ? Math.min(0, by) : (index + by) % numbered.length) ?? FIRST_STATE.pane);
}

/** Goes back one step: out of a page, the detail, a filter, a followed link or the zoom, in that order. */
export function back(store: Store): void {
  const { page, focus, trail, zoom, filters, pane, underPage } = store.ui;
  const { aside } = store.pane.list;
  const earlier = trail.at(-1);
  const listShows = store.scene.panes.length > 0;
  if (openPage(store.parts, store.ui))
    store.update({ ...FRESH_DETAIL, focus: 'list', ...underPage, underPage: undefined });
  else if (page !== 'item') store.update(FRESH_DETAIL);
  else if (focus === 'detail' && (listShows || !earlier)) store.update({ focus: 'list', zoom: false });
  else if (filters[pane] && (!earlier || aside)) setFilter(store, '');
  else if (earlier) store.update({ ...earlier, trail: trail.slice(0, -1) });
  else if (zoom) store.update({ zoom: false });
  else store.update({ ...FRESH_DETAIL, pane: aside ? FIRST_STATE.pane : pane });
}

export function togglePage(store: Store, page: string): void {
  const { ui } = store;
  if (ui.page === page) back(store);
  else
    store.update({
      ...FRESH_DETAIL,
      page,
      focus: 'detail',
      underPage: openPage(store.parts, ui) ? ui.underPage : placeOf(ui),
    });
}

export function open(store: Store): void {
  const { link } = store.scene;
  if (link && (link.onEnter || store.ui.focus === 'detail')) goTo(store, link);
  else store.update({ focus: 'detail' });
}

/** Opens a pane that has no number on its first item, or goes back from it. */
export function toggleAside(store: Store, pane: PaneId): void {
  if (store.ui.pane === pane) back(store);
  else {
    store.update({ selected: { ...store.ui.selected, [pane]: undefined } });
    goTo(store, { label: 'list', pane });
  }
}

export function openFilter(store: Store): void {
  const { filters, pane, page } = store.ui;
  store.update({
    dialog: { kind: 'filter', field: fieldWith(filters[pane]) },
    focus: 'list',
    page: openPage(store.parts, store.ui) ? 'item' : page,
  });
}
