import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { type Job, startJob } from '../../base/processes/background-job.ts';
import { Refusal } from '../../base/refusal.ts';
import { type Chat, chatFingerprint } from '../chat.ts';
import { agentFor, answerScreened, screenQuestion } from './answer-message.ts';
import type { Question } from './question.ts';

/**
 * Has a worker answer the person, so that the reply is stored even if the caller quits. In a guest chat the exchange
 * is private unless `shared`.
 */
export async function answerInBackground(
  context: Context,
  chat: Chat,
  text: string,
  { shared }: { shared?: boolean } = {},
): Promise<void> {
  const { settings } = context;
  if (!settings.sessions.enabled) {
    throw new Refusal('disabled', 'sessions disabled', 'Set MESSAGE_SESSIONS=1, or use `arka ask`.');
  }
  const isPrivate = shared === undefined ? chatStanding(settings, chat) === 'guest' : !shared;
  const question: Question = { chat, text, asker: 'person', private: isPrivate, shared, tools: { allow: [] } };
  screenQuestion(context, question);
  const timeout = (await agentFor(context, question)).timeout ?? settings.subagents.timeout;
  await startJob(context, { kind: 'answer', name: chatFingerprint(chat) }, async () => ({ ...question, timeout }));
}

/** What the worker runs. */
export async function answerOrder(context: Context, { order, terminated }: Job<Question>): Promise<void> {
  if (order)
    await answerScreened(context, { ...order, signal: terminated, keepWithoutEngine: true, ownsProcess: true });
}
