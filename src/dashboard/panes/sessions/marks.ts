import type { Turn } from '../../../chats/turn.ts';
import { listIn } from '../../list.ts';
import type { Link } from '../../situation.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { chatList, fingerprintOf, isUnread } from './list.ts';
import { turnKeys, turnsIn } from './transcript.ts';

/** Marks the newest turn that fits, and brings it into view. */
export function markTurn(store: Store, fits: (turn: Turn, index: number) => boolean): boolean {
  const turns = turnsIn(store.scene.source);
  const marked = turnKeys(turns)[turns.findLastIndex(fits)];
  if (marked !== undefined) store.update({ marked, scroll: { key: marked, line: 0 } });
  return marked !== undefined;
}

export function stepMark(store: Store, by: 1 | -1): void {
  if (store.ui.page !== 'item') store.update(FRESH_DETAIL);
  const keys = turnKeys(turnsIn(store.scene.source));
  const from = store.ui.marked === undefined ? keys.length : keys.indexOf(store.ui.marked);
  if (!markTurn(store, (_, index) => index === Math.max(0, from + by))) store.update(FRESH_DETAIL);
}

export function showLinkedTurn(store: Store, { turn }: Link): void {
  if (!turn) return;
  if (!store.scene.detail.rect) store.update({ focus: 'detail' });
  if (!markTurn(store, turn)) store.tell('That turn is not in this chat now.', 'info');
}

/** The marked turn, or else the last. */
export function markedTurn({ scene, ui }: Store): Turn | undefined {
  const turns = turnsIn(scene.source);
  return turns.at(ui.marked === undefined ? -1 : turnKeys(turns).indexOf(ui.marked));
}

export function markRead(store: Store): void {
  const { marks } = store.remembered;
  const chat = listIn(store.scene.lists, chatList).selected;
  if (!chat || !store.scene.source || !isUnread(chat, marks)) return;
  store.setMarks({ ...marks, read: { ...marks.read, [fingerprintOf(chat)]: chat.lastActivity } });
}
