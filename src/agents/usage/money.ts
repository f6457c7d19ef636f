import { Refusal } from '../../base/refusal.ts';
import { withCommas } from '../../base/text.ts';

const MOST_DOLLARS = 1_000_000;

/** `$1,204.50`, `$0.0031`. A smaller amount is never shown as zero. */
export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return '<$0.0001';
  const [whole, part = ''] = amount.toFixed(amount < 0.1 ? 4 : 2).split('.');
  return `$${withCommas(Number(whole))}.${part.replace(/(?<=\d\d)0+$/, '')}`;
}

/** Drops the floating-point noise that a subtraction leaves. */
export const roundedCost = (amount: number): number => Number(amount.toFixed(9));

/** Where some of the calls have no known cost, the sum is a lower bound. */
export function costWords({ cost, unknown }: { cost: number; unknown: number }): string {
  if (unknown <= 0) return dollars(cost);
  return cost > 0 ? `≥${dollars(cost)}` : 'unknown';
}

/** `0.50` or `$0.50`. Undefined for anything else, such as `1,000`, where the comma may be a decimal one. */
export function readDollars(text: string): number | undefined {
  const [, digits] = /^\$?\s*(\d*\.?\d+)$/.exec(text.trim()) ?? [];
  return digits !== undefined && Number(digits) <= MOST_DOLLARS ? Number(digits) : undefined;
}

export function parseBudget(text: string): number {
  const amount = readDollars(text);
  if (amount) return amount;
  const hint = `Give US dollars above 0 and up to ${withCommas(MOST_DOLLARS)}, like 0.50.`;
  throw new Refusal('usage', `"${text}" is not a budget`, hint);
}
