import type { Agent } from '../../agents/agent.ts';
import type { EngineRequest } from '../../agents/engines/engine.ts';
import { cutToTokens, estimateTokens } from '../../agents/tokens.ts';
import type { Context } from '../../base/context.ts';
import { contextHeader } from '../chat-context.ts';
import { type Said, turnLine } from '../speakers.ts';
import type { StoredTurn } from '../turn.ts';
import { recallTurns, type Sized, sized, splitTurns, tokensOf } from './fit-turns.ts';
import { budgetFor, type Memory } from './memory.ts';
import { asMessages, dateText, GROUP_GUIDANCE, recalledText, summaryText } from './wording.ts';

export const SUMMARY_SHARE = 0.08;
/** Older turns get summarised once they come to this share of the budget. */
const SUMMARY_STEP = 0.3;
/** The headings, the date, and the usual system message. */
const FRAME_TOKENS = 100;

/** What the headings of a program's prompt are, as Python Arka words them. */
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
  request: Pick<EngineRequest, 'history' | 'message' | 'prompt' | 'guidance'>;
  /** The request's text, piece by piece in the order that it is sent. */
  parts: { name: 'group' | 'summary' | 'recent' | 'date' | 'recalled' | 'message'; text: string }[];
  budget: number;
  recent: StoredTurn[];
  recalled: StoredTurn[];
  /** The last turn that a new summary should cover, when one is due. */
  summariseThrough?: string;
}

const turnsOf = (turns: Sized<StoredTurn>[]): StoredTurn[] => turns.map(({ turn }) => turn);
const joined = (...texts: string[]): string => texts.filter(Boolean).join('\n\n');

async function chooseTurns(
  context: Context,
  { agent, memory, message }: PromptOrder,
): Promise<Omit<Prompt, 'request' | 'parts'> & { summary: string }> {
  const all = (memory?.turns ?? []).map(sized);
  const fixed = FRAME_TOKENS + estimateTokens(joined(agent.instructions ?? '', agent.memory ?? '', message.text));
  const budget = await budgetFor(context, agent, all.length > 0 ? tokensOf(all) + fixed : 0);
  // The message is never cut, and however long it is, the chat keeps half of the budget.
  const room = Math.max(budget / 2, budget - fixed);
  const { older, recent } = splitTurns(all, budget, room);

  const summarises = agent.engine.kind === 'model' && older.length > 0;
  const stored = summarises ? memory?.session.summary : undefined;
  const uncovered = all.findLastIndex(({ turn }) => turn.turn_id === stored?.through) + 1;
  const summary = summaryText(stored && uncovered > 0 ? cutToTokens(stored.text, budget * SUMMARY_SHARE) : undefined);
  const left = room - tokensOf(recent) - estimateTokens(summary);
  const recalled = await recallTurns(older, message.text, { room: left, uncovered });
  const due = summarises && tokensOf(older.slice(uncovered)) >= budget * SUMMARY_STEP;
  const summariseThrough = due ? older.findLast(({ turn }) => !turn.private && !turn.run_id)?.turn.turn_id : undefined;
  return { budget, summary, recent: turnsOf(recent), recalled: turnsOf(recalled), summariseThrough };
}

/** The prompt for `ask`, the webhook and attached sub-agents. What changes from one to the next comes last. */
export async function buildPrompt(context: Context, order: PromptOrder): Promise<Prompt> {
  const { agent, memory, message, work = 'answer' } = order;
  const { summary, ...chosen } = await chooseTurns(context, order);
  const isModel = agent.engine.kind === 'model';
  const history = asMessages([...chosen.recent, message], isModel && !!memory?.isGuestChat);
  const said = history.pop()?.text ?? '';
  const group = order.group ? GROUP_GUIDANCE : '';
  const recalled = recalledText(chosen.recalled);
  // A program's prompt stays as Python Arka words it until there are dates to compare.
  const date = isModel || recalled ? dateText(context.now()) : '';
  const lines =
    memory && chosen.recent.length > 0 ? [contextHeader(memory.session), ...chosen.recent.map(turnLine)] : [];
  const recent = isModel
    ? joined(...history.map(({ role, text }) => turnLine({ role, text, author: 'person' })))
    : lines.length > 0
      ? [HEADINGS[work].context, ...lines].join('\n')
      : '';
  const headed = recalled || (!isModel && (recent || group)) ? `${HEADINGS[work].message}\n${said}` : said;

  const texts = { group, summary, recent, date, recalled, message: headed };
  const parts = Object.entries(texts).flatMap(([name, text]) => (text ? [{ name, text }] : [])) as Prompt['parts'];
  const request = {
    guidance: group || undefined,
    history: summary ? [{ role: 'user', text: summary }, { role: 'assistant', text: 'Noted.' }, ...history] : history,
    message: isModel ? joined(date, recalled, headed) : said,
    prompt: joined(...parts.map(({ text }) => text)),
  };
  return { ...chosen, request, parts };
}
