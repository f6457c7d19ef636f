import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { type ChatChange, changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { readSession } from '../read-session.ts';

export function resetSession(context: Context, chat: Chat): Promise<ChatChange<void>> {
  return changeChat(context, chat, (open) => open.reset('manual'));
}

/** Cancels the latest reset that is still in force, so that the turns before it count again. */
export async function undoReset(context: Context, chat: Chat): Promise<{ key: string; turns: number }> {
  // Throws for a damaged chat, which `changeChat` would treat as an empty one with nothing to undo.
  readSession(context, chat);
  const { session, result } = await changeChat(context, chat, (open) => {
    const { key, history } = open.session;
    if (history.turns === history.current) throw new Refusal('not_found', `No reset to undo in session ${key}.`);
    open.undoReset();
    return history.undoable;
  });
  return { key: session.key, turns: result };
}
