import { spent } from '../../agents/usage/budget.ts';
import { costWords, dollars } from '../../agents/usage/money.ts';
import type { Sum } from '../../agents/usage/sums.ts';
import type { Overview } from '../../app/overview/overview.ts';
import type { Chat } from '../../chats/chat.ts';
import type { Run } from '../../runs/run.ts';
import type { Theme } from './theme.ts';

/** In a line of other facts, a bare "unknown" would not say what is unknown. */
function costOf(sum: Sum | undefined): string | undefined {
  return sum && costWords(sum).replace('unknown', 'cost unknown');
}

export const chatCost = ({ usage }: Overview, chat: Chat): string | undefined => costOf(usage.ofChat(chat));

export function runCost({ usage }: Overview, { id, budget }: Run): string | undefined {
  const cost = costOf(usage.ofRun(id));
  return budget === undefined ? cost : [cost, `budget ${dollars(budget)}`].filter(Boolean).join(', ');
}

export function todaysCost({ usage: { today, dailyBudget } }: Overview, theme: Theme): string | undefined {
  if (dailyBudget === undefined) return today?.cost ? `${costOf(today)} today` : undefined;
  const words = `${costOf(today) ?? dollars(0)} of ${dollars(dailyBudget)} today`;
  return spent(today) >= dailyBudget ? theme.warn(words) : words;
}
