import { isTurn } from '../../../chats/history/entries.ts';
import { timeline } from '../../../chats/history/timeline.ts';
import type { StoredTurn } from '../../../chats/turn.ts';
import { revealDetail } from '../../actions/navigation.ts';
import { selectedIn } from '../../list.ts';
import type { Link, Situation } from '../../situation.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { chatList, fingerprintOf, isUnread } from './list.ts';
import { transcriptIn, turnsIn } from './transcript.ts';
import { turnIdOfBlock } from './turn-blocks.ts';

/** Marks a turn anywhere in the history and brings it into view. Says whether the chat has it. */
export function markTurn(store: Store, turnId: string | undefined): boolean {
  if (turnId === undefined || !transcriptIn(store.scene.source)?.pager.toTurn(turnId)) return false;
  store.update({ marked: turnId, scroll: { key: turnId, line: 0 } });
  return true;
}

/** Marks the turn before or after the marked one. With no mark yet, it marks the newest turn in view. */
export function stepMark(store: Store, by: 1 | -1): void {
  if (store.ui.page !== 'item') store.update(FRESH_DETAIL);
  const { source, detail, ui } = store.scene;
  const ids = (): string[] => turnsIn(source).map(({ turn_id }) => turn_id);
  if (ui.marked === undefined || !ids().includes(ui.marked)) {
    const inView = ids().findLast((id) => detail.viewport.keys.some((key) => turnIdOfBlock(key) === id));
    if (by < 0 || ui.scroll) markTurn(store, inView ?? ids().at(-1));
    return;
  }
  if (ui.marked === ids().at(by < 0 ? 0 : -1)) transcriptIn(source)?.pager[by < 0 ? 'earlier' : 'later']();
  if (!markTurn(store, ids()[Math.max(0, ids().indexOf(ui.marked) + by)])) store.update(FRESH_DETAIL);
}

export function showLinkedTurn(store: Store, { turn: fits }: Link): void {
  const transcript = transcriptIn(store.scene.source);
  if (!fits || !transcript) return;
  revealDetail(store);
  for (const moment of timeline(transcript.history)) {
    if (isTurn(moment) && fits(moment) && markTurn(store, moment.turn_id)) return;
  }
  store.tell('That turn is not in this chat now.', 'info');
}

export function markedTurn({ source, ui }: Pick<Situation, 'source' | 'ui'>): StoredTurn | undefined {
  return ui.marked === undefined ? undefined : turnsIn(source).find(({ turn_id }) => turn_id === ui.marked);
}

/** The text of the marked turn, or else of the chat's last turn. */
export function turnText({ scene }: Store): string | undefined {
  const transcript = transcriptIn(scene.source);
  if (!transcript || markedTurn(scene)) return markedTurn(scene)?.text;
  for (const moment of timeline(transcript.history)) if (isTurn(moment)) return moment.text;
  return undefined;
}

export function markRead(store: Store): void {
  const { marks } = store.saved;
  const chat = selectedIn(store.scene, chatList);
  if (!chat || !store.scene.source || !isUnread(chat, marks)) return;
  store.setMarks({ ...marks, read: { ...marks.read, [fingerprintOf(chat)]: chat.lastActivity } });
}
