import type { Context } from '../../base/context.ts';
import type { Question } from '../../chats/answer/question.ts';
import { noteUnanswered, storeQuestion } from '../../chats/answer/store-exchange.ts';
import type { Accepted } from './inbox-store.ts';

export function questionOf({ chat, text, sender, title, group, requestId }: Accepted): Question {
  return { chat, text, sender, title, group, requestId };
}

/** Stores a message as a turn, unless it already is one, without calling an engine. Returns any stored reply to it. */
export async function keepMessage(context: Context, message: Accepted): Promise<{ id?: string; reply?: string }> {
  return context.settings.sessions.enabled ? storeQuestion(context, questionOf(message)) : {};
}

export async function keepUnanswered(context: Context, message: Accepted, reason: string): Promise<void> {
  const { id } = await keepMessage(context, message);
  if (id) await noteUnanswered(context, message.chat, reason, { id });
}
