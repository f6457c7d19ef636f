import { Refusal } from '../../base/refusal.ts';
import { plural } from '../../base/text.ts';
import { type Chat, chatKey, defaultChat, parseChatLabel } from '../../chats/chat.ts';
import { createSession } from '../../chats/create-session.ts';
import { pushTurn } from '../../chats/push-turn.ts';
import { resetSession, undoReset } from '../../chats/reset-session.ts';
import type { ListedSession } from '../../chats/session.ts';
import { ROLES } from '../../chats/session.ts';
import { chatLabel } from '../format.ts';
import { turnKeys } from '../pages/transcript.ts';
import { listedChat } from '../situation.ts';
import { FRESH_DETAIL } from '../state.ts';
import type { Store } from '../store/store.ts';
import { askAboutSelected, type Handlers, lineField, openForm, textField } from './dialogs.ts';
import { markTurn, select } from './navigation.ts';

const selectedChat = (store: Store): ListedSession => store.scene.lists.sessions.selected as ListedSession;

/** With no chat to select, a turn goes where `arka ask` would put it. */
function target(store: Store): { chat: Chat; label: string } {
  const usual = defaultChat(store.context.settings);
  const session = store.scene.lists.sessions.selected ?? { chat: usual, key: chatKey(usual) };
  return { chat: session.chat, label: chatLabel(session) };
}

function push(store: Store): void {
  const { chat, label } = target(store);
  store.update({ scroll: undefined, marked: undefined });
  openForm(store, {
    name: 'turn',
    title: `Push a turn to ${label}`,
    verb: 'push',
    fields: [textField('It is stored, and not answered')],
    choice: { label: 'Role', options: [...ROLES], index: 0 },
    submit: async ([text = ''], role) => {
      const { keptAside } = await pushTurn(store.context, { chat, text, role: ROLES[role] ?? 'user' });
      store.live.refresh({ chat });
      return `Pushed to ${label}${keptAside ? '; its damaged file is kept aside' : ''}`;
    },
  });
}

function askAgent(store: Store): void {
  const { chat, label } = target(store);
  store.update(FRESH_DETAIL);
  openForm(store, {
    name: 'turn',
    title: `Ask the agent in ${label}`,
    verb: 'ask',
    fields: [textField('Your message')],
    submit: async ([text = '']) => {
      const { answerInBackground } = await import('../../chats/answer/answer-in-background.ts');
      await answerInBackground(store.context, chat, text);
      return `Asked in ${label}`;
    },
  });
}

function newChat(store: Store): void {
  openForm(store, {
    name: 'chat',
    title: 'New chat',
    verb: 'create',
    fields: [lineField('A name, or channel:chat_id')],
    submit: async ([name = '']) => {
      if (name.trim() === '') throw new Refusal('invalid', 'A chat needs a name, such as notes or telegram:987654321.');
      const chat = parseChatLabel(name);
      const isNew = await createSession(store.context, chat);
      store.live.refresh({ chat });
      const session = listedChat(store.scene.overview, chat);
      if (session) select(store, 'sessions', session.file);
      return `${isNew ? 'Started' : 'There already is a chat'} ${session ? chatLabel(session) : name}`;
    },
  });
}

function reset(store: Store): void {
  const { chat, turns } = selectedChat(store);
  const label = chatLabel(selectedChat(store));
  askAboutSelected(
    store,
    `Reset ${label}? Its agent forgets ${plural(turns, 'turn')}. You can undo this.`,
    async () => {
      await resetSession(store.context, chat);
      store.live.refresh({ chat });
      return `Reset ${label}`;
    },
  );
}

function undo(store: Store): void {
  const session = selectedChat(store);
  store.perform(async () => {
    const { turns } = await undoReset(store.context, session.chat);
    store.live.refresh({ chat: session.chat });
    return `Restored ${plural(turns, 'turn')} to ${chatLabel(session)}`;
  });
}

function deleteChat(store: Store): void {
  const session = selectedChat(store);
  askAboutSelected(
    store,
    `Delete ${chatLabel(session)} and its ${plural(session.turns, 'turn')}? This cannot be undone.`,
    async () => {
      const { deleteSession } = await import('../../app/delete-session.ts');
      await deleteSession(store.context, session.chat);
      store.live.refresh({ chat: session.chat });
      return `Deleted ${chatLabel(session)}`;
    },
  );
}

function stepMark(store: Store, by: 1 | -1): void {
  if (store.ui.page !== 'item') store.update(FRESH_DETAIL);
  const keys = turnKeys(store.scene.sources.session?.turns ?? []);
  const from = store.ui.marked === undefined ? keys.length : keys.indexOf(store.ui.marked);
  if (!markTurn(store, (_, index) => index === Math.max(0, from + by))) store.update(FRESH_DETAIL);
}

function toggleContext(store: Store): void {
  const page = store.ui.page === 'context' ? 'item' : 'context';
  store.update({ ...FRESH_DETAIL, page, ...(!store.scene.detail.rect && { focus: 'detail' }) });
}

export const SESSION_ACTIONS = {
  push,
  ask: askAgent,
  'new-chat': newChat,
  reset,
  undo,
  context: toggleContext,
  'delete-chat': deleteChat,
  'previous-turn': (store): void => stepMark(store, -1),
  'next-turn': (store): void => stepMark(store, 1),
} satisfies Handlers;
