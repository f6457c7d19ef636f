import type { Chat } from '../../domain/chat.ts';
import { contextOf, NO_CONTEXT } from '../../domain/chat-context.ts';
import type { Session } from '../../domain/session.ts';
import { isSilence } from '../../domain/silence.ts';
import { chooseEngine } from '../../engine/choose-engine.ts';
import type { Engine } from '../../engine/engine.ts';
import { inTurn } from '../../system/answer-queue.ts';
import { updateSession } from '../../system/session-store.ts';
import type { Context } from '../context.ts';
import { admitTurn, screenText } from '../screen-text.ts';
import { mendRuns } from '../subagents/mend-runs.ts';
import { type Answer, generateReply, type Question } from './generate-reply.ts';
import { storeTurn } from './store-turn.ts';

/** Refuses a message that would not be answered, and stores nothing. Gives the engine that would answer it. */
export function admitQuestion(context: Context, { chat, text }: Question): Promise<Engine> {
  admitTurn(context, text, 'query');
  screenText(context, `${chat.channel} / ${chat.chatId}`, 'query');
  return chooseEngine(context.settings, 'answer');
}

/** Stores the message, has the engine answer it with the chat's context, and stores the reply, silent or not. */
export async function answerMessage(context: Context, question: Question): Promise<Answer> {
  const engine = await admitQuestion(context, question);
  const { sessions, paths } = context.settings;
  if (!sessions.enabled) return generateReply(context, engine, question, NO_CONTEXT, () => {});
  const { chat, text, requestId: request_id } = question;

  return inTurn(paths.sessions, chat, question.signal, async (draft) => {
    await mendRuns(context);
    let earlier = NO_CONTEXT;
    let storedReply: string | undefined;
    await storeTurn(context, chat, { role: 'user', text, request_id }, (session) => {
      const own = session.turns.filter((turn) => request_id !== undefined && turn.request_id === request_id);
      const others = session.turns.filter((turn) => !own.includes(turn));
      earlier = contextOf({ ...session, turns: others }, sessions, context.now());
      storedReply = own.find((turn) => turn.role === 'assistant')?.text;
      return own.length > 0 ? undefined : session;
    });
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
