import { keyOfBinding } from '../binding.ts';
import { type Form, stepped, tabbedChoice } from '../input/form.ts';
import type { Mouse } from '../input/mouse-reports.ts';
import { listIn } from '../list.ts';
import type { Hint } from '../scene/footer.ts';
import { SMALLEST } from '../scene/layout.ts';
import { clickMeaning, type Target, targetAt } from '../scene/target.ts';
import type { PaneId } from '../state.ts';
import type { Store } from '../store/store.ts';
import { handleKey } from './handle-key.ts';
import { focusPane, select } from './navigation.ts';
import { moveSelection, scrollDetail } from './scrolling.ts';

const WHEEL_LINES = 3;

/** Longer than the gap in a double click, and than a user's reaction time. */
const SEEN_AFTER_MS = 500;

/** For how many milliseconds a click has had this meaning: see `clickMeaning`. */
type ShownFor = (meaning: string) => number;

function clickPane(store: Store, pane: PaneId, row: string | undefined): void {
  const { ui, scene } = store;
  const isCurrent = pane === ui.pane && row === listIn(scene.lists, pane).selectedKey;
  if (pane !== ui.pane) focusPane(store, pane);
  if (row !== undefined && (!isCurrent || ui.page !== 'item')) select(store, pane, row);
  // On a screen with no room for both the list and the detail, a second click opens the detail.
  store.update({ focus: isCurrent && row !== undefined && !scene.detail.rect ? 'detail' : 'list' });
}

function clickField(store: Store, form: Form, index: number, option: number | undefined): void {
  const field = form.fields[index];
  if (!field) return;
  let changed = field;
  if (field.kind === 'switch') changed = stepped(field, 1);
  else if (field.kind === 'choice') changed = { ...field, index: option ?? field.index };
  const active = field === tabbedChoice(form) ? form.active : index;
  store.update({ dialog: { ...form, active, fields: form.fields.with(index, changed) } });
}

/**
 * Ignores a click that comes just after the screen changed, as it was aimed at what was there before. Also ignores a
 * click on "yes" while part of the question is cut off.
 */
function pressIfSeen(store: Store, name: Hint['press'], shownFor: ShownFor): void {
  const { dock } = store.scene;
  const isCutShort = name === 'y' && dock?.kind === 'confirmation' && dock.lines.length >= dock.height;
  if (name && !isCutShort && shownFor(clickMeaning(store.scene)) >= SEEN_AFTER_MS) handleKey(store, { name });
}

function click(store: Store, target: Target, shownFor: ShownFor): void {
  const { dialog, notice } = store.ui;
  if (target.kind === 'hint') pressIfSeen(store, target.hint.press, shownFor);
  else if (target.kind === 'field' && dialog?.kind === 'form') clickField(store, dialog, target.index, target.option);
  else if (target.kind === 'command' && dialog?.kind === 'palette') {
    if (target.index === dialog.index) pressIfSeen(store, 'enter', shownFor);
    else store.update({ dialog: { ...dialog, index: target.index } });
  }
  // A dialog acts on the item that was selected, so clicks outside it are ignored. A filter closes, as on Enter.
  else if (!dialog || dialog.kind === 'filter') {
    if (dialog || notice) store.update({ dialog: undefined, notice: undefined });
    if (target.kind === 'pane') clickPane(store, target.pane, target.row);
    else if (target.kind === 'detail') store.update({ focus: 'detail' });
    else if (target.kind === 'header') store.keymap.find(({ id }) => id === target.binding)?.run(store);
  }
}

/** Scrolling does not focus a list, since that would resize the panes under the mouse. */
function scrollList(store: Store, pane: PaneId, by: number): void {
  const view = store.scene.panes.find(({ id }) => id === pane);
  if (pane === store.ui.pane) moveSelection(store, by);
  else if (view) store.update({ listTops: { ...store.ui.listTops, [pane]: Math.max(0, view.top + by) } });
}

function wheel(store: Store, target: Target, by: 1 | -1): void {
  const { dialog } = store.ui;
  const isOnDock = ['dock', 'field', 'command'].includes(target.kind);
  if (target.kind === 'detail') scrollDetail(store, by * WHEEL_LINES);
  else if (target.kind === 'pane' && (!dialog || dialog.kind === 'filter')) scrollList(store, target.pane, by);
  else if (isOnDock && dialog?.kind === 'palette') handleKey(store, { name: by > 0 ? 'down' : 'up' });
  else if (isOnDock && dialog?.kind === 'form' && !tabbedChoice(dialog) && dialog.fields[dialog.active + by])
    store.update({ dialog: { ...dialog, active: dialog.active + by } });
}

export function handleMouse(store: Store, mouse: Mouse, shownFor: ShownFor): void {
  const { screen, scene } = store;
  const target = screen.columns >= SMALLEST.columns && screen.rows >= SMALLEST.rows && targetAt(scene, screen, mouse);
  if (!target) return;
  if (mouse.action === 'click') click(store, target, shownFor);
  else if (mouse.action !== 'drag') wheel(store, target, mouse.action === 'wheel-up' ? -1 : 1);
  else store.tell(`To select text, turn the mouse off with ${keyOfBinding(store.keymap, 'mouse')}.`, 'info');
}
