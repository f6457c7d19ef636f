import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { type ChatChange, changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { readSession } from '../read-session.ts';

export function resetSession(context: Context, chat: Chat): Promise<ChatChange<void>> {
  return changeChat(context, chat, (open) => open.reset('manual'));
}

/** Takes back the last reset that stands, so that the turns above its line count again. */
export async function undoReset(context: Context, chat: Chat): Promise<{ key: string; turns: number }> {
  // A damaged chat is refused as such, not as one with nothing to undo.
  readSession(context, chat);
  const { session, result } = await changeChat(context, chat, (open) => {
    const { key, history } = open.session;
    if (history.turns === history.current) throw new Refusal('not_found', `No reset to undo in session ${key}.`);
    open.undoReset();
    return history.undoable;
  });
  return { key: session.key, turns: result };
}
