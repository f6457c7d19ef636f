import type { Agent } from '../../agents/agent.ts';
import type { EngineEvent } from '../../agents/events.ts';
import { resolveAgent } from '../../agents/resolve-agent.ts';
import { requireDailyRoom } from '../../agents/usage/budget.ts';
import type { Context } from '../../base/context.ts';
import { withDeadline } from '../../base/deadline.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { explainInFull, Refusal } from '../../base/refusal.ts';
import { admitTurn, screenText } from '../../gates/screen-text.ts';
import { amendTurn } from '../amend-turn.ts';
import { refuseSecretName } from '../chat.ts';
import { buildPrompt, type Prompt } from '../prompt/build-prompt.ts';
import { type Memory, readMemory } from '../prompt/memory.ts';
import { locateSession } from '../session-store.ts';
import { isSilence } from '../silence.ts';
import { storeTurn } from '../store-turn.ts';
import { inTurn } from './answer-queue.ts';
import { generateReply } from './generate-reply.ts';
import { type Answer, type Question, TIMED_OUT } from './question.ts';
import { noteUnanswered, saidIn, storeQuestion } from './store-exchange.ts';

const PATIENCE_SECONDS = 15 * 60;
const USED_TOOL = 'This question and its reply are private, as a tool was used.';
const SAW_PRIVATE =
  'This reply is private, as the agent was told private turns, but your question is not. Ask with --private to hide both, or --shared to share both.';

export function screenQuestion(context: Context, { chat, text }: Question): void {
  admitTurn(context, text, 'query');
  screenText(context, `${chat.channel} / ${chat.chatId}`, 'query');
  refuseSecretName(chat, context.settings.secrets);
}

export function agentFor({ settings }: Context, { chat, asker, chosen, group }: Question): Promise<Agent> {
  const stored = locateSession(settings.paths.sessions, chat).value;
  const query = { chat, chosen, stored, group: group || stored?.group };
  return resolveAgent(settings, { ...query, work: 'answer', asker: asker ?? 'webhook' });
}

export function promptFor(context: Context, agent: Agent, question: Question, memory?: Memory): Promise<Prompt> {
  // Group guidance lets the agent stay silent, which the person never wants.
  const group = !question.asker && (question.group ?? memory?.session.group);
  return buildPrompt(context, { agent, memory, message: saidIn(question), group });
}

/** Runs `answer` once no other answer is in progress in the chat. Gives up on a cancel, or after `patience` seconds. */
function whenFree(
  context: Context,
  { chat, signal, patience = PATIENCE_SECONDS, onEvent }: Question,
  answer: (draft: (text: string) => void) => Promise<Answer>,
): Promise<Answer> {
  const say = (text: string): void => onEvent?.({ type: 'note', text });
  return withDeadline({ seconds: patience, late: TIMED_OUT, signal }, (waiting) =>
    inTurn(context.settings.paths.sessions, chat, { signal: waiting.signal, say }, answer),
  ).catch((error): Answer => {
    if (error !== TIMED_OUT) throw error;
    return { ok: false, error: 'another answer kept the chat busy for too long', exitCode: EXIT_CODES.timed_out };
  });
}

async function answerAndStore(
  context: Context,
  agent: Agent | Refusal,
  question: Question,
  draft: (text: string) => void,
): Promise<Answer> {
  const { chat, asker, requestId: request_id } = question;
  const { id, reply, session: asked } = await storeQuestion(context, question);
  // Already answered: a crash came between storing the reply and writing its receipt.
  if (reply !== undefined) return { ok: true, reply, silent: isSilence(reply) };
  const failed = async (answer: Answer & { ok: false }): Promise<Answer> => {
    await noteUnanswered(context, chat, answer.error, { id, byPerson: asker === 'person' });
    return answer;
  };
  if (agent instanceof Refusal) return failed({ ok: false, error: explainInFull(agent), exitCode: 1 });

  const memory = readMemory(context, chat, asker === 'person' && !question.shared, asked);
  const turns = memory.turns.filter((turn) => turn.turn_id !== id);
  const prompt = await promptFor(context, agent, question, { ...memory, turns });
  let usedTool = false;
  const onEvent = (event: EngineEvent): void => {
    usedTool ||= event.type === 'tool_call';
    if (event.type === 'text') draft(event.text);
    question.onEvent?.(event);
  };
  const answer = await generateReply(context, agent, prompt, { ...question, onEvent });
  // A tool may have read the person's files, so in a guest chat the whole exchange becomes private.
  const isToolPrivate = usedTool && asker === 'person' && memory.isGuestChat;
  if (isToolPrivate && !question.private && id) await amendTurn(context, chat, id, { private: true });
  if (!answer.ok) return failed(answer);
  if (question.stillWanted?.() === false) return answer;

  // A reply may quote any private turn in its prompt, so it becomes private too. The question does not.
  const isPrivate = question.private || isToolPrivate || prompt.holdsPrivate || undefined;
  if (isPrivate && !question.private)
    question.onEvent?.({ type: 'note', text: isToolPrivate ? USED_TOOL : SAW_PRIVATE });
  const said = { role: 'assistant', text: answer.reply, request_id, answers: id, private: isPrivate } as const;
  const { session, turn } = await storeTurn(context, chat, said, (session) =>
    session.unanswered?.by_person ? { ...session, unanswered: undefined } : session,
  );
  const { budget, summariseThrough: through } = prompt;
  if (through && !turn?.withheld) {
    const { startSummary } = await import('../prompt/summarise.ts');
    await startSummary(context, session, { chat, agent, budget, through });
  }
  return answer;
}

export async function answerMessage(context: Context, question: Question): Promise<Answer> {
  screenQuestion(context, question);
  return answerScreened(context, question);
}

/** DAILY_BUDGET never stops the person's own question. */
async function agentWithinBudget(context: Context, question: Question): Promise<Agent> {
  const agent = await agentFor(context, question);
  if (!question.asker) await requireDailyRoom(context.settings, agent, context.now(), 'not answered');
  return agent;
}

/** Stores a question that has passed the gate, has its agent answer it, and stores the reply, silent or not. */
export async function answerScreened(context: Context, question: Question): Promise<Answer> {
  const agent = await agentWithinBudget(context, question).catch((error): Refusal => {
    if (question.keepWithoutEngine && error instanceof Refusal) return error;
    throw error;
  });
  if (context.settings.sessions.enabled) {
    return whenFree(context, question, (draft) => answerAndStore(context, agent, question, draft));
  }
  if (agent instanceof Refusal) return { ok: false, error: explainInFull(agent), exitCode: 1 };
  return generateReply(context, agent, await promptFor(context, agent, question), question);
}
