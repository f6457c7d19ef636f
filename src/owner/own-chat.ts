import { chatStanding } from '../agents/chat-standing.ts';
import type { Context } from '../base/context.ts';
import type { Question } from '../chats/answer/question.ts';
import type { Chat } from '../chats/chat.ts';
import { locateSession } from '../chats/session-store.ts';
import { isRunByAgent } from '../gates/person.ts';

/** A chat in which the person is the one speaking. Only such a chat has slash commands, `delegate` and `remind`. */
export interface OwnChat {
  chat: Chat;
  from: 'bridge' | 'terminal';
  /**
   * The id of the bridge's message. What the answer starts is tagged with it, so that a retry does not start it again.
   */
  requestId?: string;
}

export function ownChatOf({ settings }: Context, question: Question): OwnChat | undefined {
  const { chat, asker, group, requestId } = question;
  const standing = chatStanding(settings, chat);
  if (asker === 'person') {
    // An `arka ask` that an agent runs is not the person, and would let a sub-agent delegate.
    const isAgents = isRunByAgent(settings.processEnv);
    return standing === 'guest' || question.private || isAgents ? undefined : { chat, from: 'terminal' };
  }
  if (standing !== 'owner' || (group ?? locateSession(settings.paths.sessions, chat).value?.group)) return undefined;
  return { chat, from: 'bridge', requestId };
}
