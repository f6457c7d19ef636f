import type { Context } from '../base/context.ts';
import { changeChat } from './change-chat.ts';
import type { Chat } from './chat.ts';
import { type Amendment, isTurn } from './history/entries.ts';
import { timeline } from './history/timeline.ts';
import { readHistory } from './read-session.ts';
import type { StoredTurn } from './turn.ts';

/** Scans the history from the newest turn back. */
export function findTurn(context: Context, chat: Chat, turnId: string): StoredTurn | undefined {
  for (const moment of timeline(readHistory(context, chat).history)) {
    if (isTurn(moment) && moment.turn_id === turnId) return moment;
  }
  return undefined;
}

/** Makes a turn private or shared, or marks it as outgoing. */
export async function amendTurn(context: Context, chat: Chat, turnId: string, set: Amendment): Promise<void> {
  await changeChat(context, chat, (open) => open.isNew || open.amend(turnId, set));
}
