import { chooseEngine } from '../../agents/engines/choose-engine.ts';
import type { Engine } from '../../agents/engines/engine.ts';
import type { Context } from '../../base/context.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { explain } from '../../base/refusal.ts';
import { timerDelay } from '../../base/wait.ts';
import { admitTurn, screenText } from '../../gates/screen-text.ts';
import { mendRuns } from '../../runs/mend-runs.ts';
import type { Chat } from '../chat.ts';
import { contextOf, NO_CONTEXT } from '../chat-context.ts';
import type { Session } from '../session.ts';
import { updateSession } from '../session-store.ts';
import { isSilence } from '../silence.ts';
import { storeTurn } from '../store-turn.ts';
import { inTurn } from './answer-queue.ts';
import { type Answer, generateReply, type Question, TIMED_OUT } from './generate-reply.ts';

export function screenQuestion(context: Context, { chat, text }: Question): void {
  admitTurn(context, text, 'query');
  screenText(context, `${chat.channel} / ${chat.chatId}`, 'query');
}

/** Refuses a message that would not be answered, and stores nothing. Gives the engine that would answer it. */
export function admitQuestion(context: Context, question: Question): Promise<Engine> {
  screenQuestion(context, question);
  return chooseEngine(context.settings, 'answer').catch((error): Engine => {
    if (!question.keepWithoutEngine) throw error;
    return { label: 'none', reason: explain(error).message, takesMessages: false, run: () => Promise.reject(error) };
  });
}

/** Waits for the chat to be free, until the question is cancelled or out of patience. */
async function whenFree(
  context: Context,
  { chat, signal, patience }: Question,
  answer: (draft: (text: string) => void) => Promise<Answer>,
): Promise<Answer> {
  const folder = context.settings.paths.sessions;
  if (patience === undefined) return inTurn(folder, chat, signal, answer);
  const waiting = new AbortController();
  const cancel = (): void => waiting.abort(signal?.reason);
  const timer = setTimeout(() => waiting.abort(TIMED_OUT), timerDelay(patience));
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel);
  try {
    return await inTurn(folder, chat, waiting.signal, answer);
  } catch (error) {
    if (error !== TIMED_OUT) throw error;
    return { ok: false, error: 'another answer kept the chat busy for too long', exitCode: EXIT_CODES.timed_out };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', cancel);
  }
}

/** Stores the message, has the engine answer it with the chat's context, and stores the reply, silent or not. */
export async function answerMessage(context: Context, question: Question): Promise<Answer> {
  const engine = await admitQuestion(context, question);
  const { sessions } = context.settings;
  if (!sessions.enabled) return generateReply(context, engine, question, NO_CONTEXT, () => {});
  const { chat, text, requestId: request_id } = question;

  return whenFree(context, question, async (draft) => {
    await mendRuns(context);
    let earlier = NO_CONTEXT;
    let storedReply: string | undefined;
    const { keptAside } = await storeTurn(context, chat, { role: 'user', text, request_id }, (session) => {
      const own = session.turns.filter((turn) => request_id !== undefined && turn.request_id === request_id);
      const others = session.turns.filter((turn) => !own.includes(turn));
      earlier = contextOf({ ...session, turns: others }, sessions, context.now());
      storedReply = own.find((turn) => turn.role === 'assistant')?.text;
      return own.length > 0 ? undefined : session;
    });
    if (keptAside)
      question.onEvent?.({ type: 'note', text: `The chat's file was damaged. It is kept as ${keptAside}` });
    if (storedReply !== undefined)
      return { ok: true, reply: storedReply, silent: isSilence(storedReply), repeated: true };

    const answer = await generateReply(context, engine, question, earlier, draft);
    if (answer.ok) await storeTurn(context, chat, { role: 'assistant', text: answer.reply, request_id });
    else await noteUnanswered(context, chat, answer.error);
    return answer;
  });
}

async function noteUnanswered(context: Context, chat: Chat, reason: string): Promise<void> {
  const note = (session: Session): Session => ({ ...session, unanswered: { ts: context.now(), reason } });
  await updateSession(context.settings.paths.sessions, chat, ({ value }) => value && note(value));
}
