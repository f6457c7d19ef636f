import { onTestFinished } from 'vitest';
import { appendEntry, type Entry } from '../../../src/agents/usage/ledger.ts';
import { type Home, makeHome } from '../../helpers/home.ts';
import { type Script, startProvider } from '../../helpers/provider.ts';

/** Each scripted call has 100 tokens in and 20 out, and so costs $0.30. */
export const PRICED = { MODEL_PRICES: 'test-model=2000/5000' };

export async function homeWithModel(script: Script, env: Record<string, string> = PRICED) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  return { provider, home: makeHome({ ...provider.env, ...env }) };
}

export const total = async (home: Home, ...args: string[]) => (await home.json('usage', ...args)).total;

export const costsBy = async (home: Home, by: string, ...args: string[]) =>
  Object.fromEntries((await home.json('usage', '--by', by, ...args)).rows.map(({ name, cost }) => [name, cost]));

/** Logs a whole call, as made so many days ago. */
export function storeCall(home: Home, daysAgo: number, fields: Partial<Entry> = {}) {
  const ts = Math.floor(Date.now() / 1000 - daysAgo * 86_400);
  const day = new Date(ts * 1000).toISOString().slice(0, 10);
  const entry = { ts, source: 'ask', model: 'a/b', input: 1000, output: 10, cost: 1, ...fields } as const;
  for (const state of ['begun', 'ended'] as const) appendEntry(`${home.config}/usage`, day, { state, ...entry });
  return `${home.config}/usage/${day}.jsonl`;
}
