import type { Context } from '../../base/context.ts';
import { readLog } from '../../base/files/event-log.ts';
import { Refusal } from '../../base/refusal.ts';
import { localStamp, parseDuration } from '../../base/time.ts';
import { dailyBudget, spent } from './budget.ts';
import { chatIds } from './chat-names.ts';
import { dayOf, dayPath, type Entry, recordedDays, usageFolder } from './ledger.ts';
import { GROUPINGS, type Grouping, type Sum, Sums } from './sums.ts';
import { ALL_TIME, sumsOf } from './tally.ts';

const DAY_SECONDS = 86_400;
/** Every chat's name has a colon, so this cannot clash with one. */
const DELETED = '(deleted chats)';

/** A sum as commands and MCP give it. `cost` is null, and never 0, when none of it is known. */
export interface Figures {
  calls: number;
  failed_calls: number;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  cost: number | null;
  unknown_cost_calls: number;
}

/** `name` is null for the calls that belong to no chat, run or routine. */
export type UsageRow = { name: string | null } & Figures;

export interface UsageReport {
  by: Grouping;
  /** Local time. */
  since: string | null;
  currency: 'USD';
  estimated: true;
  /** Days are newest first, and other rows most expensive first. */
  rows: UsageRow[];
  row_count: number;
  total: Figures;
  daily_budget?: { limit: number; spent: number };
}

export function figuresOf({ calls, failed, unknown, input, output, cached, cost }: Sum): Figures {
  return {
    calls,
    failed_calls: failed,
    input_tokens: input,
    output_tokens: output,
    cached_tokens: cached,
    cost: unknown > 0 && cost === 0 ? null : cost,
    unknown_cost_calls: unknown,
  };
}

function parseGrouping(text: string): Grouping {
  const by = GROUPINGS.find((each) => [each, `${each}s`].includes(text.trim().toLowerCase()));
  if (by) return by;
  throw new Refusal('usage', `usage cannot be grouped by "${text}"`, `Use one of ${GROUPINGS.join(', ')}.`);
}

/** Local midnight, `daysBefore` days before `now`. */
export function midnight(now: number, daysBefore = 0): number {
  const date = new Date(now * 1000);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() - daysBefore).getTime() / 1000;
}

/** `7d` and `1w` mean whole local days, including today. */
function parseSince(given: string, now: number): number {
  const text = given
    .trim()
    .toLowerCase()
    .replace(/^today$/, '1d');
  const date = Date.parse(`${text}T00:00`) / 1000;
  if (dayOf(date) === text) return date;
  try {
    const seconds = Math.min(parseDuration(text), now);
    return /\d ?[dw]/.test(text) && seconds % DAY_SECONDS === 0
      ? midnight(now, seconds / DAY_SECONDS - 1)
      : now - seconds;
  } catch {
    throw new Refusal('usage', `"${given}" is not a time to count from`, 'Write it like 7d, 12h, today or 2027-01-31.');
  }
}

/** Adds up the fewest cached sums that cover the period: the days of its first month, and then whole months. */
function sumsSince(folder: string, by: Grouping, since: number, onlyLooks?: boolean): Sums {
  const first = dayOf(since);
  const days = recordedDays(folder);
  const isWholeDay = since === midnight(since);
  const wanted = days.filter((day) => day > first || (isWholeDay && day === first));
  if (wanted.length === days.length) return sumsOf(folder, ALL_TIME, by, { days, onlyLooks });
  const sums = new Sums();
  for (const entry of isWholeDay ? [] : readLog<Entry>(dayPath(folder, first))) {
    if (entry.ts >= Math.floor(since)) sums.take(entry, first, by);
  }
  const periods = wanted.map((day) => (day.startsWith(first.slice(0, 7)) ? day : day.slice(0, 7)));
  for (const period of new Set(periods)) sums.merge(sumsOf(folder, period, by, { days, onlyLooks }));
  return sums;
}

function withChatNames(folder: string, sums: Sums): Sums {
  const names = new Map<string, string>().set('', '');
  for (const [name, id] of chatIds(folder)) names.set(id, name);
  return new Sums().merge(sums, (id) => names.get(id) ?? DELETED);
}

/** The indexes of the first `limit` rows in display order, and the number of all rows. */
function ranked(sums: Sums, by: Grouping, limit: number): { places: number[]; count: number } {
  const calls = sums.column('calls');
  const costs = sums.column('cost');
  const all = calls.map((_, place) => place).filter((place) => calls[place] || costs[place]);
  // Find the cut-off with a typed array's sort, which is many times faster, and then sort only the rows above it.
  const least = by === 'day' ? 0 : (Float64Array.from(costs).sort().at(-limit) ?? 0);
  const places = all.filter((place) => (costs[place] ?? 0) >= least);
  if (by === 'day') places.sort((a, b) => ((sums.keys[a] ?? '') < (sums.keys[b] ?? '') ? 1 : -1));
  else places.sort((a, b) => (costs[b] ?? 0) - (costs[a] ?? 0) || (calls[b] ?? 0) - (calls[a] ?? 0));
  return { places: places.slice(0, limit), count: all.length };
}

interface UsageQuery {
  by?: string;
  since?: string;
  limit: number;
  /** Do not write to the cache of sums. */
  onlyLooks?: boolean;
}

export function usageReport(context: Context, query: UsageQuery): UsageReport {
  const folder = usageFolder(context.settings.paths);
  const now = context.now();
  const by = parseGrouping(query.by ?? 'day');
  const since = query.since === undefined ? undefined : parseSince(query.since, now);
  const found = sumsSince(folder, by, since ?? midnight(0), query.onlyLooks);
  const sums = by === 'chat' ? withChatNames(folder, found) : found;
  const { places, count } = ranked(sums, by, query.limit);
  const limit = dailyBudget(context.settings);
  const today = (): Sum => sumsOf(folder, dayOf(now), 'day', query).total();
  return {
    by,
    since: since === undefined ? null : localStamp(since),
    currency: 'USD',
    estimated: true,
    rows: places.map((at) => ({ name: sums.keys[at] || null, ...figuresOf(sums.at(at)) })),
    row_count: count,
    total: figuresOf(sums.total()),
    daily_budget: limit === undefined ? undefined : { limit, spent: spent(today()) },
  };
}
