import { listIn } from '../list.ts';
import { scrolled } from '../pages/viewport.ts';
import { openPage } from '../pane.ts';
import { FRESH_DETAIL } from '../state.ts';
import type { Store } from '../store/store.ts';

type Distance = number | 'start' | 'end';

export function moveSelection(store: Store, by: Distance): void {
  const { pane, page, selected } = store.ui;
  const { items, index, spec } = listIn(store.scene.lists, pane);
  const isOverItem = openPage(store.parts, store.ui) !== undefined;
  const wanted = by === 'start' ? 0 : by === 'end' ? items.length - 1 : index + by;
  const item = items[Math.max(0, Math.min(items.length - 1, wanted))];
  const key = item === undefined ? undefined : spec.keyOf(item);
  if (key === undefined || (key === selected[pane] && !isOverItem)) return;
  store.update({ ...FRESH_DETAIL, page: isOverItem ? 'item' : page, selected: { ...selected, [pane]: key } });
  store.pane.onMoved?.(store, typeof by === 'number' ? by : 0);
}

export function scrollDetail(store: Store, by: Distance): void {
  const { viewport, height, page } = store.scene.detail;
  const { window } = page;
  const reachesEdge = (): boolean =>
    typeof by === 'string' ||
    JSON.stringify(scrolled(page, store.ui.scroll, height, by)) ===
      JSON.stringify(scrolled(page, store.ui.scroll, height, by < 0 ? 'start' : 'end'));
  if (window && reachesEdge()) {
    if (by === 'start') window.toStart();
    else if (by === 'end') window.toEnd();
    else if (by < 0) window.earlier();
    else window.later();
    // Pinned, so that the new lines above or below do not move the view.
    store.update({ scroll: viewport.top });
  }
  const { detail } = store.scene;
  const scroll = scrolled(detail.page, store.ui.scroll, detail.height, by);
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
