import { spent } from '../../agents/usage/budget.ts';
import { costWords, dollars, roundedCost } from '../../agents/usage/money.ts';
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

/** A total that is always on screen keeps one shape as it grows. A lower bound is rounded down, to stay true. */
function inCents(sum: Sum): Sum {
  const round = sum.unknown > 0 ? Math.floor : Math.round;
  return sum.cost < 0.01 ? sum : { ...sum, cost: round(roundedCost(sum.cost * 100)) / 100 };
}

export function todaysCost({ usage: { today, dailyBudget } }: Overview, theme: Theme): string | undefined {
  const cost = costOf(today && inCents(today));
  if (dailyBudget === undefined) return today?.cost ? `${cost} today` : undefined;
  const words = `${cost ?? dollars(0)} of ${dollars(dailyBudget)} today`;
  return spent(today) >= dailyBudget ? theme.warn(words) : words;
}
