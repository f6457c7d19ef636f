import type { Context } from '../base/context.ts';
import type { Job } from '../base/processes/background-job.ts';
import { answerOrder } from '../chats/answer/answer-in-background.ts';
import type { Question } from '../chats/answer/question.ts';
import { ownChatOf } from './own-chat.ts';
import { ownerTools } from './tools.ts';

/** The worker that answers a question from the dashboard. In the person's own chat, it adds `delegate` and `remind`. */
export async function answerPerson(context: Context, job: Job<Question>): Promise<void> {
  const { order } = job;
  if (!order) return;
  const own = ownChatOf(context, order);
  const tools = order.tools && { ...order.tools, own: own && ownerTools(context, own) };
  await answerOrder(context, { ...job, order: { ...order, tools } });
}
