import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';
import { changeChat } from '../change-chat.ts';
import { isTurn } from '../history/entries.ts';
import { timeline } from '../history/timeline.ts';
import { sessionChat } from '../session.ts';
import { readSessionFile } from '../session-store.ts';
import type { Turn } from '../turn.ts';

const isUnsentResult = (turn: Turn): boolean => Boolean(turn.run_id) && turn.private === undefined && !turn.outgoing;

/**
 * 0.1.0 put sub-agents' results in guest chats' windows, from which Python Arka's webhook and `session context` build
 * prompts. This makes them private, as new ones are.
 */
export async function hideOldResults(context: Context): Promise<void> {
  const folder = context.settings.paths.sessions;
  for (const file of namesIn(folder, '.json')) {
    const session = readSessionFile(folder, file).value;
    if (!session || session.history || ![...session.turns, ...(session.undo?.turns ?? [])].some(isUnsentResult))
      continue;
    const chat = sessionChat(session);
    if (chatStanding(context.settings, chat) !== 'guest') continue;
    await changeChat(context, chat, (open) => {
      const results = [...timeline(open.history)].filter(isTurn).filter(isUnsentResult);
      for (const { turn_id } of results) open.amend(turn_id, { private: true });
    });
  }
}
