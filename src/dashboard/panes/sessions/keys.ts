import { usualAsker } from '../../../chats/answer/question.ts';
import type { BindingTable, Words } from '../../binding.ts';
import { selectedIn } from '../../list.ts';
import type { Situation } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { askAgent, deleteChat, newChat, nextSort, push, reset, undo } from './actions.ts';
import { toggleContext } from './context-page.ts';
import { chatList, isPaused } from './list.ts';
import { stepHitOrTurn } from './search.ts';
import { reply, selectedChat, togglePause, turnToSend } from './take-over.ts';
import { editChat, exportChat } from './upkeep.ts';

const noChat = (situation: Situation): Words => !selectedChat(situation) && 'No chat is selected.';

/** Reply and pause matter only in chats that a bridge serves, so terminal chats leave them out of the footer. */
function hasBridge(situation: Situation): boolean {
  const chat = selectedChat(situation);
  return chat !== undefined && !usualAsker(chat);
}

function pauseLabel(situation: Situation): Words {
  const chat = selectedChat(situation);
  return chat && isPaused(situation.overview, chat) ? 'unpause' : hasBridge(situation) && 'pause';
}

// biome-ignore format: one binding to a line reads as the table that it is
export const SESSION_KEYS: BindingTable<Store> = {
  reply: { keys: ['R'], alsoIn: ['attention'], label: (s): Words => s.ui.pane === 'sessions' && hasBridge(s) && (turnToSend(s) ? 'send turn' : 'reply'), help: 'Reply yourself, or send the marked turn', command: 'arka session send', writes: true, unless: noChat, run: reply },
  pause: { keys: ['space'], alsoIn: ['attention'], label: pauseLabel, help: 'Pause or unpause the agent in this chat', command: 'arka session pause|unpause', writes: true, unless: noChat, run: togglePause },
  push: { keys: ['p'], label: 'push', help: 'Push a turn (Tab picks the role)', command: 'arka session push', writes: true, run: push },
  ask: { keys: ['a'], label: 'ask', help: 'Ask the agent in this chat', command: 'arka ask', writes: true, run: askAgent },
  'new-chat': { keys: ['n'], label: 'new', help: 'Start a new chat', command: 'arka session create', writes: true, run: newChat },
  reset: { keys: ['r'], label: 'reset', help: 'Reset the chat', command: 'arka session reset', writes: true, unless: noChat, run: reset },
  undo: { keys: ['u'], label: 'undo reset', help: 'Undo the last reset, then the one before', command: 'arka session undo', writes: true, unless: (s): Words => noChat(s) || (!selectedIn(s, chatList)?.canUndo && 'This chat has no reset to undo.'), run: undo },
  context: { keys: ['c'], label: ({ ui }): Words => (ui.page === 'context' ? 'transcript' : 'context'), help: 'Show what the agent will be sent next', command: 'arka session prompt', unless: noChat, run: toggleContext },
  'edit-chat': { keys: ['e'], label: 'edit', help: 'Set the title, agent and model', command: 'arka session set', writes: true, unless: noChat, run: editChat },
  export: { keys: ['E'], help: 'Export the whole chat to a file', command: 'arka session export', writes: true, unless: noChat, run: exportChat },
  'delete-chat': { keys: ['d'], label: 'delete', help: 'Delete the chat', command: 'arka session delete', writes: true, unless: noChat, run: deleteChat },
  'previous-turn': { keys: ['['], help: 'Mark the turn or hit before, to follow, copy or send', motion: true, unless: noChat, run: (store): void => stepHitOrTurn(store, -1) },
  'next-turn': { keys: [']'], help: 'Mark the turn or hit after', motion: true, unless: noChat, run: (store): void => stepHitOrTurn(store, 1) },
  sort: { keys: ['o'], help: 'Sort chats by activity, name or turns', run: nextSort },
};
