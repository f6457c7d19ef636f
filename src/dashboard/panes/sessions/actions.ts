import { SORT_ORDERS } from '../../../app/preferences/schema.ts';
import { Refusal } from '../../../base/refusal.ts';
import { plural } from '../../../base/text.ts';
import { type Chat, defaultChat, parseChatLabel } from '../../../chats/chat.ts';
import { pushTurn } from '../../../chats/push-turn.ts';
import type { ListedSession } from '../../../chats/session.ts';
import { ROLES } from '../../../chats/turn.ts';
import { createSession } from '../../../chats/upkeep/create-session.ts';
import { resetSession, undoReset } from '../../../chats/upkeep/reset-session.ts';
import { confirmForSelected, openForm } from '../../actions/dialogs.ts';
import { select } from '../../actions/navigation.ts';
import { nextOf } from '../../actions/preferences.ts';
import { choiceField, lineField, textField } from '../../input/form.ts';
import { selectedIn } from '../../list.ts';
import { FRESH_DETAIL } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { chatName } from '../../text/format.ts';
import { chatList, listedChat } from './list.ts';
import { isGuestChat, transcriptIn } from './transcript.ts';

const selectedEntry = (store: Store): ListedSession => selectedIn(store.scene, chatList) as ListedSession;

/** With no chat to select, a turn goes where `arka ask` would put it. */
function target(store: Store): { chat: Chat; label: string } {
  const chat = selectedIn(store.scene, chatList)?.chat ?? defaultChat(store.context.settings);
  return { chat, label: chatName(chat) };
}

export function push(store: Store): void {
  const { chat, label } = target(store);
  store.update({ scroll: undefined, marked: undefined });
  const roles = ROLES.map((role) => ({ label: role, value: role }));
  openForm(store, {
    name: 'turn',
    title: `Push a turn to ${label}`,
    verb: 'push',
    fields: { text: textField('It is stored, and not answered'), role: choiceField('Role', roles) },
    submit: async ({ text, role }) => {
      const { keptAside } = await pushTurn(store.context, { chat, text, role });
      store.live.refresh({ chat });
      return `Pushed to ${label}${keptAside ? '; its damaged file is kept aside' : ''}`;
    },
  });
}

export function askAgent(store: Store): void {
  const { chat, label } = target(store);
  const readers = [
    { label: 'private', value: false },
    { label: 'shared', value: true },
  ];
  store.update(FRESH_DETAIL);
  openForm(store, {
    name: 'turn',
    title: `Ask the agent in ${label}`,
    verb: 'ask',
    fields: {
      text: textField('Your message'),
      shared: isGuestChat(store.context, chat) ? choiceField('Keep', readers) : undefined,
    },
    submit: async ({ text, shared }) => {
      const { answerInBackground } = await import('../../../chats/answer/answer-in-background.ts');
      await answerInBackground(store.context, chat, text, { shared });
      return `Asked ${shared === false ? 'privately ' : ''}in ${label}`;
    },
  });
}

export function newChat(store: Store): void {
  openForm(store, {
    name: 'chat',
    title: 'New chat',
    verb: 'create',
    fields: { name: lineField('A name, or channel:chat_id') },
    submit: async ({ name }) => {
      if (name.trim() === '') throw new Refusal('invalid', 'A chat needs a name, such as notes or telegram:987654321.');
      const chat = parseChatLabel(name);
      const isNew = await createSession(store.context, chat);
      store.live.refresh({ chat });
      const session = listedChat(store.scene.overview, chat);
      if (session) select(store, 'sessions', session.file);
      return `${isNew ? 'Started' : 'There already is a chat'} ${chatName(chat)}`;
    },
  });
}

export function reset(store: Store): void {
  const { chat, current } = selectedEntry(store);
  const question = `Reset ${chatName(chat)}? Its agent forgets ${plural(current, 'turn')}. You can undo this.`;
  confirmForSelected(store, question, async () => {
    await resetSession(store.context, chat);
    store.live.refresh({ chat });
    return `Reset ${chatName(chat)}`;
  });
}

export function undo(store: Store): void {
  const { chat } = selectedEntry(store);
  store.perform(async () => {
    const { turns } = await undoReset(store.context, chat);
    store.live.refresh({ chat });
    return `Restored ${plural(turns, 'turn')} to ${chatName(chat)}`;
  });
}

export function deleteChat(store: Store): void {
  const { chat } = selectedEntry(store);
  const count = transcriptIn(store.scene.source)?.session.history.turns;
  const turns = count === undefined ? 'turns' : plural(count, 'turn');
  confirmForSelected(store, `Delete ${chatName(chat)} and its ${turns}? This cannot be undone.`, async () => {
    const { deleteSession } = await import('../../../app/delete-session.ts');
    await deleteSession(store.context, chat);
    store.live.refresh({ chat });
    const { routinesSendingTo } = await import('../../../routines/routines-of-chat.ts');
    const { length } = routinesSendingTo(store.context, chat);
    return `Deleted ${chatName(chat)}${length > 0 ? `. It still has ${plural(length, 'routine')} sending to it` : ''}`;
  });
}

export function nextSort(store: Store): void {
  const sort = nextOf(SORT_ORDERS, store.saved.preferences.sort);
  store.prefer({ sort }, `Chats are sorted by ${sort === 'recent' ? 'activity' : sort}`);
}
