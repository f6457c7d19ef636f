import { cutToTokens, estimateTokens } from '../../agents/tokens.ts';
import type { Turn } from '../turn.ts';

// Shares of the budget, for a chat that has outgrown it.
const LONGEST_TURN = 0.2;
const RECENT = 0.12;
/** The start of the recent turns moves in steps of this size, so that the provider's prompt cache holds in between. */
const STEP = 0.12;

const TOKENS_PER_LABEL = 5;
const TOKENS_PER_DATE = 11;

export const dayOf = ({ when }: Turn): string => when?.slice(0, 10) ?? 'undated';

export interface Sized<T extends Turn> {
  turn: T;
  tokens: number;
}

export const tokensOf = (turns: Sized<Turn>[]): number => turns.reduce((sum, { tokens }) => sum + tokens, 0);

export function sized<T extends Turn>(turn: T): Sized<T> {
  return { turn, tokens: estimateTokens(turn.text) + estimateTokens(turn.sender ?? '') + TOKENS_PER_LABEL };
}

/** Splits turns into the recent ones, which are all sent, and the older ones. Nothing is cut if all fit in `room`. */
export function splitTurns<T extends Turn>(
  whole: Sized<T>[],
  budget: number,
  room: number,
): Record<'older' | 'recent', Sized<T>[]> {
  if (tokensOf(whole) <= room) return { older: [], recent: whole };
  const longest = Math.floor(budget * LONGEST_TURN);
  const turns = whole.map((each) =>
    each.tokens > longest ? sized({ ...each.turn, text: cutToTokens(each.turn.text, longest) }) : each,
  );
  const total = tokensOf(turns);
  if (total <= room) return { older: [], recent: turns };
  // One long turn must not be all that is recent.
  const lastFew = Math.min(tokensOf(turns.slice(-4)), longest + budget * RECENT);
  const start = Math.floor((total - Math.max(budget * RECENT, lastFew)) / (budget * STEP)) * budget * STEP;
  let end = 0;
  let first = turns.findIndex(({ tokens }) => {
    end += tokens;
    return end > start;
  });
  // A reply stays with its question.
  if (turns[first]?.turn.role === 'assistant' && turns[first + 1]?.turn.role === 'user') first++;
  return { older: turns.slice(0, first), recent: turns.slice(first) };
}

/**
 * The older turns that best match a message, in chat order. Any room left goes to the newest turns that the summary
 * does not cover, which start at the index `uncovered`.
 */
export async function recallTurns<T extends Turn>(
  older: Sized<T>[],
  message: string,
  { room, uncovered }: { room: number; uncovered: number },
): Promise<Sized<T>[]> {
  if (older.length === 0) return [];
  const { relevance } = await import('./recall.ts');
  const scores = relevance(
    older.map(({ turn }) => turn),
    message,
  );
  const score = (at: number): number => scores[at] ?? 0;
  const ranked = [...older.keys()].filter((at) => score(at) > 0 || at >= uncovered);
  const chosen = new Set<number>();
  const days = new Set<string>();
  let left = room;
  for (const at of ranked.sort((a, b) => score(b) - score(a) || b - a)) {
    const { turn, tokens } = older[at] as Sized<T>;
    const cost = tokens + (days.has(dayOf(turn)) ? 0 : TOKENS_PER_DATE);
    if (cost > left) continue;
    chosen.add(at);
    days.add(dayOf(turn));
    left -= cost;
  }
  return older.filter((_, at) => chosen.has(at));
}
