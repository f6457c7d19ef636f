import type { BindingTable, Words } from '../../binding.ts';
import { listIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { askAgent, deleteChat, newChat, nextSort, push, reset, toggleContext, undo } from './actions.ts';
import { chatList } from './list.ts';
import { stepMark } from './marks.ts';

const noChat = ({ lists }: Situation): Words => !listIn(lists, chatList).selected && 'No chat is selected.';

// biome-ignore format: one binding to a line reads as the table that it is
export const SESSION_KEYS: BindingTable<Store> = {
  push: { keys: ['p'], label: 'push', help: 'Push a turn (Tab picks the role)', command: 'arka session push', writes: true, run: push },
  ask: { keys: ['a'], label: 'ask', help: 'Ask the agent in this chat', command: 'arka ask', writes: true, run: askAgent },
  'new-chat': { keys: ['n'], label: 'new', help: 'Start a new chat', command: 'arka session create', writes: true, run: newChat },
  reset: { keys: ['r'], label: 'reset', help: 'Reset the chat', command: 'arka session reset', writes: true, unless: noChat, run: reset },
  undo: { keys: ['u'], label: 'undo reset', help: 'Undo the last reset', command: 'arka session undo', writes: true, unless: (s): Words => noChat(s) || (!listIn(s.lists, chatList).selected?.canUndo && 'This chat has no reset to undo.'), run: undo },
  context: { keys: ['c'], label: ({ ui }): Words => (ui.page === 'context' ? 'transcript' : 'context'), help: 'Show what the agent will see next', command: 'arka session context', unless: noChat, run: toggleContext },
  'delete-chat': { keys: ['d'], label: 'delete', help: 'Delete the chat', command: 'arka session delete', writes: true, unless: noChat, run: deleteChat },
  'previous-turn': { keys: ['['], help: 'Mark the turn before, to follow or copy', motion: true, unless: noChat, run: (store): void => stepMark(store, -1) },
  'next-turn': { keys: [']'], help: 'Mark the turn after', motion: true, unless: noChat, run: (store): void => stepMark(store, 1) },
  sort: { keys: ['o'], help: 'Sort chats by activity, name or turns', run: nextSort },
};
