import { plural, withCommas } from '../../base/text.ts';
import { costWords, dollars } from './money.ts';
import type { Figures, UsageReport, UsageRow } from './report.ts';

// The command and the dashboard show the same table.

export const FIGURE_TITLES = ['CALLS', 'IN', 'CACHED', 'OUT', 'COST'];

export function rowName({ name }: UsageRow, { by }: UsageReport): string {
  return name ?? `(no ${by})`;
}

export function figureCost({ cost, unknown_cost_calls: unknown }: Figures): string {
  return costWords({ cost: cost ?? 0, unknown });
}

export function figureCells(figures: Figures): string[] {
  const { calls, input_tokens: input, cached_tokens: cached, output_tokens: output } = figures;
  // Every call takes some tokens, so none at all means that none were reported.
  const tokens = [input, cached, output].map((count) => (input + output === 0 ? '-' : withCommas(count)));
  return [withCommas(calls), ...tokens, figureCost(figures)];
}

export function footnotes({ total, daily_budget: budget }: UsageReport): string[] {
  const { unknown_cost_calls: unknown, failed_calls: failed } = total;
  return [
    'Costs are estimates, in US dollars.',
    unknown > 0 && `The cost of ${plural(unknown, 'call')} is unknown, and ≥ marks the sums that lack it.`,
    failed > 0 && `${plural(failed, 'call')} failed or ${failed === 1 ? 'was' : 'were'} stopped.`,
    budget && `Today has used ${dollars(budget.spent)} of its budget of ${dollars(budget.limit)}.`,
  ].filter((line) => typeof line === 'string');
}
