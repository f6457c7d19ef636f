import type { Overview } from '../../../app/overview/overview.ts';
import type { Chat } from '../../../chats/chat.ts';
import { isBridgeAway } from '../../../chats/outbox/bridges.ts';
import { setPaused } from '../../../chats/pause.ts';
import { isPrivateIn, isSilentTurn, type StoredTurn } from '../../../chats/turn.ts';
import { alertPerson } from '../../actions/alert.ts';
import { confirmForSelected, openForm } from '../../actions/dialogs.ts';
import { refreshed } from '../../actions/services.ts';
import { textField } from '../../input/form.ts';
import { selectedIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { chatName, excerpt } from '../../text/format.ts';
import { concernList } from '../attention/list.ts';
import { chatList, isPaused, listedChat } from './list.ts';
import { markedTurn } from './marks.ts';
import { type Transcript, transcriptIn } from './transcript.ts';

const QUOTED_CHARS = 100;

/** The chat that is selected in Sessions, or the paused one that is selected in Needs you. */
export function selectedChat(situation: Situation): Chat | undefined {
  if (situation.ui.pane === 'sessions') return selectedIn(situation, chatList)?.chat;
  const concern = selectedIn(situation, concernList);
  return concern?.kind === 'paused' ? concern.chat : undefined;
}

export function togglePause(store: Store): void {
  const chat = selectedChat(store.scene) as Chat;
  const pauses = !isPaused(store.scene.overview, chat);
  store.perform(async () => {
    await setPaused(store.context, chat, pauses);
    return refreshed(store, `${pauses ? 'Paused' : 'Unpaused'} ${chatName(chat)}`);
  });
}

/** Nobody answers a paused chat but the person, so they are told of each message there. */
export function announceWaiting(store: Store, before: Overview, after: Overview): void {
  if (before.sessions === after.sessions) return;
  const wroteAt = (overview: Overview, chat: Chat): number => listedChat(overview, chat)?.senderWroteAt ?? 0;
  const paused = after.paused.find(
    ({ chat }) => wroteAt(after, chat) > Math.max(wroteAt(before, chat), store.openedAt),
  );
  if (paused) alertPerson(store, `New in paused ${chatName(paused.chat)}`, 'A message waits in a paused chat');
}

/** The marked turn, unless it is a question, a silence, or already on its way. */
export function turnToSend(situation: Situation): StoredTurn | undefined {
  const turn = markedTurn(situation);
  if (!turn || turn.role === 'user' || isSilentTurn(turn)) return undefined;
  const state = transcriptIn(situation.source)?.outgoing.get(turn.turn_id);
  return state === 'queued' || state === 'sent' ? undefined : turn;
}

/** The notice for an outgoing message. It says "queued", as only a bridge's acknowledgement makes it sent. */
export function queuedWords(store: Store, chat: Chat): string {
  store.live.refresh({ chat });
  store.live.refresh();
  const away = isBridgeAway(store.context, chat.channel);
  return away ? `Queued, but no bridge is fetching ${chat.channel}` : `Queued for ${chatName(chat)}`;
}

function confirmSending(store: Store, { listed: { chat }, isGuestChat, outgoing }: Transcript, turn: StoredTurn): void {
  const lines = [
    `Send this turn to ${chatName(chat)}?`,
    `"${excerpt(turn.text, QUOTED_CHARS)}"`,
    isPrivateIn(turn, isGuestChat) && 'It will no longer be private.',
    turn.request_id && !outgoing.has(turn.turn_id) && 'The bridge may have posted it already.',
  ];
  confirmForSelected(store, lines.filter(Boolean).join('\n'), async () => {
    const { sendStoredTurn } = await import('../../../chats/outbox/send-turn.ts');
    await sendStoredTurn(store.context, chat, turn.turn_id);
    store.update({ marked: undefined });
    return queuedWords(store, chat);
  });
}

export function openReply(store: Store, chat: Chat): void {
  store.update(FRESH_DETAIL);
  openForm(store, {
    name: 'reply',
    title: `Reply to ${chatName(chat)}`,
    verb: 'send',
    fields: { text: textField('Your words, sent as the bot') },
    submit: async ({ text }) => {
      const { sendAsPerson } = await import('../../../chats/outbox/send-turn.ts');
      await sendAsPerson(store.context, chat, text);
      return queuedWords(store, chat);
    },
  });
}

export function reply(store: Store): void {
  const turn = turnToSend(store.scene);
  if (turn) confirmSending(store, transcriptIn(store.scene.source) as Transcript, turn);
  else openReply(store, selectedChat(store.scene) as Chat);
}
