import type { Agent } from '../../agents/agent.ts';
import type { Background, EngineRequest } from '../../agents/engines/engine.ts';
import { cutToTokens, estimateTokens } from '../../agents/tokens.ts';
import type { Context } from '../../base/context.ts';
import { contextHeader } from '../chat-context.ts';
import { type Said, turnLine } from '../speakers.ts';
import { isPrivateIn, type StoredTurn } from '../turn.ts';
import { recallTurns, type Sized, sized, splitTurns, tokensOf } from './fit-turns.ts';
import { budgetFor, type Memory } from './memory.ts';
import { asMessages, dateText, GROUP_GUIDANCE, recalledText, summaryText } from './wording.ts';

export const SUMMARY_SHARE = 0.08;
/** Older turns get summarised once they come to this share of the budget. */
const SUMMARY_STEP = 0.3;
/** The headings, the date, and the usual system message. */
const FRAME_TOKENS = 100;

/** The headings in a program's prompt, in Python Arka's wording. */
const HEADINGS = {
  answer: { context: '[Session continuity]', message: '[Message]' },
  subagent: { context: '[Sub-agent context]', message: '[Task]' },
};

export interface PromptOrder {
  agent: Agent;
  /** Absent when there is no chat to draw on. */
  memory?: Memory;
  message: Said;
  group?: boolean;
  work?: keyof typeof HEADINGS;
}

export interface Prompt {
  request: Pick<EngineRequest, keyof Background | 'refit' | 'message' | 'prompt' | 'guidance'>;
  /** The request's text, piece by piece in the order that it is sent. */
  parts: { name: 'group' | 'summary' | 'recent' | 'date' | 'recalled' | 'message'; text: string }[];
  budget: number;
  recent: StoredTurn[];
  recalled: StoredTurn[];
  /** Whether any recent or recalled turn is private. The summary never is. */
  holdsPrivate: boolean;
  /** The last turn that a new summary should cover, when one is due. */
  summariseThrough?: string;
}

type Chosen = Omit<Prompt, 'request' | 'parts'> & { summary: string };

const turnsOf = (turns: Sized<StoredTurn>[]): StoredTurn[] => turns.map(({ turn }) => turn);
const joined = (...texts: string[]): string => texts.filter(Boolean).join('\n\n');

/** `room` is the part of the budget that the chat's turns and summary may take. */
async function chooseTurns(
  { agent, memory, message }: PromptOrder,
  all: Sized<StoredTurn>[],
  budget: number,
  room: number,
): Promise<Chosen> {
  const { older, recent } = splitTurns(all, budget, room);

  const summarises = agent.engine.kind === 'model' && older.length > 0;
  const stored = summarises ? memory?.session.summary : undefined;
  const uncovered = all.findLastIndex(({ turn }) => turn.turn_id === stored?.through) + 1;
  const summary = summaryText(stored && uncovered > 0 ? cutToTokens(stored.text, budget * SUMMARY_SHARE) : undefined);
  const left = room - tokensOf(recent) - estimateTokens(summary);
  const recalled = await recallTurns(older, message.text, { room: left, uncovered });
  const due = summarises && tokensOf(older.slice(uncovered)) >= budget * SUMMARY_STEP;
  const summariseThrough = due ? older.findLast(({ turn }) => !turn.private && !turn.run_id)?.turn.turn_id : undefined;
  const holdsPrivate = [...recent, ...recalled].some(({ turn }) => isPrivateIn(turn, !!memory?.isGuestChat));
  return { budget, summary, recent: turnsOf(recent), recalled: turnsOf(recalled), holdsPrivate, summariseThrough };
}

function partsOf(texts: Partial<Record<Prompt['parts'][number]['name'], string>>): Prompt['parts'] {
  return Object.entries(texts).flatMap(([name, text]) => (text ? [{ name, text }] : [])) as Prompt['parts'];
}

function forModel(context: Context, order: PromptOrder, { summary, ...chosen }: Chosen): Prompt {
  const { memory, message, work = 'answer' } = order;
  const messages = asMessages([...chosen.recent, message], !!memory?.isGuestChat);
  const said = messages.pop()?.text ?? '';
  const recent = joined(...messages.map(({ role, text }) => turnLine({ role, text, author: 'person' })));
  const date = dateText(context.now());
  const recalled = recalledText(chosen.recalled);
  const heading = recalled && HEADINGS[work].message;
  const parts = partsOf({ summary, recent, date, recalled, message: joined(heading, said) });
  const request = {
    guidance: order.group ? GROUP_GUIDANCE : undefined,
    history: summary ? [{ role: 'user', text: summary }, { role: 'assistant', text: 'Noted.' }, ...messages] : messages,
    preface: joined(date, recalled, heading),
    message: said,
    prompt: joined(...parts.map(({ text }) => text)),
  };
  return { ...chosen, request, parts };
}

/** Keeps Python Arka's format. Today's date is added only with recalled turns, which carry dates. */
function forProgram(context: Context, order: PromptOrder, { summary: _none, ...chosen }: Chosen): Prompt {
  const { memory, message, work = 'answer' } = order;
  const said = asMessages([...chosen.recent.slice(-1), message], false).at(-1)?.text ?? '';
  const group = order.group ? GROUP_GUIDANCE : '';
  const lines = chosen.recent.map(turnLine);
  const recent =
    memory && lines.length > 0 ? [HEADINGS[work].context, contextHeader(memory.session), ...lines].join('\n') : '';
  const recalled = recalledText(chosen.recalled);
  const headed = group || recent || recalled ? `${HEADINGS[work].message}\n${said}` : said;
  const parts = partsOf({ group, recent, date: recalled && dateText(context.now()), recalled, message: headed });
  const request = { history: [], message: said, prompt: joined(...parts.map(({ text }) => text)) };
  return { ...chosen, request, parts };
}

/** The prompt for `ask`, the webhook and a chat's sub-agents. The parts that change go last, for prompt caching. */
export async function buildPrompt(context: Context, order: PromptOrder): Promise<Prompt> {
  const { agent, memory, message } = order;
  const all = (memory?.turns ?? []).map(sized);
  const fixed = FRAME_TOKENS + estimateTokens(joined(agent.instructions ?? '', agent.memory ?? '', message.text));
  const budget = await budgetFor(context, agent, all.length > 0 ? tokensOf(all) + fixed : 0);
  // The message is never cut, and however long it is, the chat keeps half of the budget.
  const chosen = await chooseTurns(order, all, budget, Math.max(budget / 2, budget - fixed));
  if (agent.engine.kind !== 'model') return forProgram(context, order, chosen);

  const prompt = forModel(context, order, chosen);
  prompt.request.refit = async (tokens): Promise<Background> => {
    const smaller = forModel(context, order, await chooseTurns(order, all, tokens, tokens - FRAME_TOKENS));
    prompt.holdsPrivate ||= smaller.holdsPrivate;
    return smaller.request;
  };
  return prompt;
}
