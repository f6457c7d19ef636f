import type { Context } from '../../base/context.ts';
import { screenText } from '../../gates/screen-text.ts';
import { changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';

/** Stores an empty chat, unless there is one of that name. Returns whether it did. */
export async function createSession(context: Context, chat: Chat): Promise<boolean> {
  screenText(context, `${chat.channel} / ${chat.chatId}`);
  const { result } = await changeChat(context, chat, (open) => {
    if (open.isNew) open.session = { ...open.session, created: open.now };
    return open.isNew;
  });
  return result;
}
