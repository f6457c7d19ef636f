import { chatStanding } from '../agents/chat-standing.ts';
import type { Context } from '../base/context.ts';
import type { Question } from '../chats/answer/question.ts';
import type { Chat } from '../chats/chat.ts';
import { locateSession } from '../chats/session-store.ts';
import { isRunByAgent } from '../gates/person.ts';

/** A chat in which the person is speaking, and from where. Only that has the commands and the two tools. */
export interface OwnChat {
  chat: Chat;
  from: 'bridge' | 'terminal';
  /** Of a bridge's message, which a retry or a replay may have answered again. It marks what the answer starts. */
  requestId?: string;
}

export function ownChatOf({ settings }: Context, question: Question): OwnChat | undefined {
  const { chat, asker, group, requestId } = question;
  const standing = chatStanding(settings, chat);
  if (asker === 'person') {
    // An `ask` that an agent runs is not the person, and would be a way for a sub-agent to delegate.
    const isAgents = isRunByAgent(settings.processEnv);
    return standing === 'guest' || question.private || isAgents ? undefined : { chat, from: 'terminal' };
  }
  if (standing !== 'owner' || (group ?? locateSession(settings.paths.sessions, chat).value?.group)) return undefined;
  return { chat, from: 'bridge', requestId };
}
