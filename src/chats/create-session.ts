import type { Context } from '../base/context.ts';
import { screenText } from '../gates/screen-text.ts';
import type { Chat } from './chat.ts';
import { emptySession } from './session.ts';
import { updateSession } from './session-store.ts';

/** Stores an empty chat, unless there is one of that name. Says whether it did. */
export async function createSession(context: Context, chat: Chat): Promise<boolean> {
  screenText(context, `${chat.channel} / ${chat.chatId}`);
  const { session } = await updateSession(context.settings.paths.sessions, chat, ({ value, key }) =>
    value ? undefined : emptySession(chat, key, context.now()),
  );
  return session !== undefined;
}
