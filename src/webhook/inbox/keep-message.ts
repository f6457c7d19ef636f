import type { Context } from '../../base/context.ts';
import { noteUnanswered, storeQuestion } from '../../chats/answer/answer-message.ts';
import type { Question } from '../../chats/answer/generate-reply.ts';
import type { Accepted } from './inbox-store.ts';

export function questionOf({ chat, text, sender, title, group, requestId }: Accepted): Question {
  const speaker = { sender, title, group };
  return { chat, text, requestId, ...speaker };
}

/** Stores a message as its chat's turn, unless it is there, and calls no engine. */
export async function keepMessage(context: Context, message: Accepted): Promise<void> {
  if (context.settings.sessions.enabled) await storeQuestion(context, questionOf(message));
}

export async function keepUnanswered(context: Context, message: Accepted, reason: string): Promise<void> {
  await keepMessage(context, message);
  if (context.settings.sessions.enabled) await noteUnanswered(context, message.chat, reason);
}
