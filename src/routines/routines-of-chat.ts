import { readChatName } from '../agents/chat-standing.ts';
import type { Context } from '../base/context.ts';
import { type Chat, chatIdentity } from '../chats/chat.ts';
import { removeRoutine } from './change-routines.ts';
import type { Routine } from './routine.ts';
import { readRoutines } from './routine-store.ts';

/** The routines and reminders that send to a chat, on or off. */
export function routinesSendingTo({ settings }: Context, chat: Chat): Routine[] {
  return (readRoutines(settings.paths).value ?? []).filter(({ to }) => {
    const name = readChatName(to ?? '');
    return name !== undefined && chatIdentity(name) === chatIdentity(chat);
  });
}

/** Removes a chat's reminders, including those already sent. Returns whether it had any. */
export async function forgetReminders(context: Context, chat: Chat): Promise<boolean> {
  const reminders = routinesSendingTo(context, chat).filter(({ reminder }) => reminder);
  for (const { id } of reminders) await removeRoutine(context, id);
  return reminders.length > 0;
}
