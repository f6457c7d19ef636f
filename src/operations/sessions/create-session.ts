import type { Chat } from '../../domain/chat.ts';
import { emptySession } from '../../domain/session.ts';
import { updateSession } from '../../system/session-store.ts';
import type { Context } from '../context.ts';
import { screenText } from '../screen-text.ts';

/** Stores an empty chat, unless there is one of that name. Says whether it did. */
export async function createSession(context: Context, chat: Chat): Promise<boolean> {
  screenText(context, `${chat.channel} / ${chat.chatId}`);
  const { session } = await updateSession(context.settings.paths.sessions, chat, ({ value, key }) =>
    value ? undefined : emptySession(chat, key, context.now()),
  );
  return session !== undefined;
}
