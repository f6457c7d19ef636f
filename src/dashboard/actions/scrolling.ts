import { listIn, nearestIndex } from '../list.ts';
import type { Distance } from '../pages/viewport.ts';
import { scrolled } from '../pages/viewport.ts';
import { openPage } from '../pane.ts';
import type { Scene } from '../scene/scene.ts';
import { FRESH_DETAIL } from '../state.ts';
import type { Store } from '../store/store.ts';

export function moveSelection(store: Store, by: Distance): void {
  const { pane, page, selected } = store.ui;
  const { items, index, spec } = listIn(store.scene.lists, pane);
  const isOverItem = openPage(store.parts, store.ui) !== undefined;
  const item = typeof by === 'number' ? items[nearestIndex(items, index + by)] : items.at(by === 'start' ? 0 : -1);
  const key = item === undefined ? undefined : spec.keyOf(item);
  if (key === undefined || (key === selected[pane] && !isOverItem)) return;
  store.update({ ...FRESH_DETAIL, page: isOverItem ? 'item' : page, selected: { ...selected, [pane]: key } });
  store.pane.onMoved?.(store, typeof by === 'number' ? by : 0);
}

function reachesEdge({ detail: { page, height }, ui }: Scene, by: Distance): boolean {
  if (typeof by === 'string') return true;
  const target = scrolled(page, ui.scroll, height, by);
  const edge = scrolled(page, ui.scroll, height, by < 0 ? 'start' : 'end');
  return target?.key === edge?.key && target?.line === edge?.line;
}

export function scrollDetail(store: Store, by: Distance): void {
  const { viewport, page } = store.scene.detail;
  const { window } = page;
  if (window && reachesEdge(store.scene, by)) {
    if (by === 'start') window.toStart();
    else if (by === 'end') window.toEnd();
    else if (by < 0) window.earlier();
    else window.later();
    // Anchor the view, so that the lines just loaded do not shift it.
    store.update({ scroll: viewport.top });
  }
  const { detail } = store.scene;
  const scroll = scrolled(detail.page, store.ui.scroll, detail.height, by);
  // No anchor means "follow the end", which is wrong while later lines are still to be loaded.
  store.update({ scroll: scroll ?? (window && !window.atEnd ? detail.viewport.top : undefined) });
}

export function move(store: Store, by: Distance): void {
  if (store.ui.focus === 'detail') scrollDetail(store, by);
  else moveSelection(store, by);
}

export function movePage(store: Store, direction: 1 | -1): void {
  const { panes, detail, ui } = store.scene;
  const rows = ui.focus === 'detail' ? detail.height : (panes.find(({ id }) => id === ui.pane)?.rows.length ?? 1);
  move(store, direction * Math.max(1, rows - 1));
}
