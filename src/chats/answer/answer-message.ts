import { chooseEngine } from '../../agents/engines/choose-engine.ts';
import type { Engine } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { withDeadline } from '../../base/deadline.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { explain } from '../../base/refusal.ts';
import { admitTurn, screenText } from '../../gates/screen-text.ts';
import type { Chat } from '../chat.ts';
import { type ChatContext, contextOf, NO_CONTEXT } from '../chat-context.ts';
import type { Session } from '../session.ts';
import { updateSession } from '../session-store.ts';
import { storeTurn } from '../store-turn.ts';
import { inTurn } from './answer-queue.ts';
import { type Answer, generateReply, type Question, TIMED_OUT } from './generate-reply.ts';

export function screenQuestion(context: Context, { chat, text }: Question): void {
  admitTurn(context, text, 'query');
  screenText(context, `${chat.channel} / ${chat.chatId}`, 'query');
}

/** Waits for the chat to be free, until the question is cancelled or out of patience. */
function whenFree(
  context: Context,
  { chat, signal, patience }: Question,
  answer: (draft: (text: string) => void) => Promise<Answer>,
): Promise<Answer> {
  return withDeadline({ seconds: patience, late: TIMED_OUT, signal }, (waiting) =>
    inTurn(context.settings.paths.sessions, chat, waiting.signal, answer),
  ).catch((error): Answer => {
    if (error !== TIMED_OUT) throw error;
    return { ok: false, error: 'another answer kept the chat busy for too long', exitCode: EXIT_CODES.timed_out };
  });
}

/** Stores a question, unless the chat has it under its request id. Gives what the engine is to know of the chat. */
export async function storeQuestion(context: Context, question: Question): Promise<ChatContext> {
  const { chat, text, requestId: request_id } = question;
  let earlier = NO_CONTEXT;
  const { keptAside } = await storeTurn(context, chat, { role: 'user', text, request_id }, (session) => {
    const others = session.turns.filter((turn) => request_id === undefined || turn.request_id !== request_id);
    earlier = contextOf({ ...session, turns: others }, context.settings.sessions, context.now());
    return others.length < session.turns.length ? undefined : session;
  });
  if (keptAside) question.onEvent?.({ type: 'note', text: `The chat's file was damaged. It is kept as ${keptAside}` });
  return earlier;
}

export async function answerMessage(context: Context, question: Question): Promise<Answer> {
  screenQuestion(context, question);
  return answerScreened(context, question);
}

/** Stores a question that has passed the gate, has the engine answer it, and stores the reply, silent or not. */
export async function answerScreened(context: Context, question: Question): Promise<Answer> {
  const engine = await chooseEngine(context.settings, 'answer').catch((error): Engine => {
    if (!question.keepWithoutEngine) throw error;
    return { label: 'none', reason: explain(error).message, takesMessages: false, run: () => Promise.reject(error) };
  });
  if (!context.settings.sessions.enabled) return generateReply(context, engine, question, NO_CONTEXT, () => {});
  const { chat, requestId: request_id } = question;

  return whenFree(context, question, async (draft) => {
    const answer = await generateReply(context, engine, question, await storeQuestion(context, question), draft);
    if (!answer.ok) await noteUnanswered(context, chat, answer.error);
    else if (question.stillWanted?.() !== false) {
      await storeTurn(context, chat, { role: 'assistant', text: answer.reply, request_id });
    }
    return answer;
  });
}

export async function noteUnanswered(context: Context, chat: Chat, reason: string): Promise<void> {
  const note = (session: Session): Session => ({ ...session, unanswered: { ts: context.now(), reason } });
  await updateSession(context.settings.paths.sessions, chat, ({ value }) => value && note(value));
}
