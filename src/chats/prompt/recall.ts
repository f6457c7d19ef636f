import MiniSearch from 'minisearch';
import type { Turn } from '../turn.ts';
import { termsOf } from './terms.ts';

/** A match also scores the six turns before it and the seven after, since an answer seldom repeats its question. */
const SPREAD = [0.03, 0.05, 0.08, 0.12, 0.2, 0.35, 1, 0.5, 0.3, 0.2, 0.12, 0.08, 0.05, 0.03];
const MATCH_AT = SPREAD.indexOf(1);
/** The boost for turns whose sender is named in the message. */
const NAMED_BOOST = 2.5;
/** The weight of a sender's name within a turn's text, where it is usually just a greeting. */
const NAME_WEIGHT = 0.15;

const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** So that "in May 2026" finds what was said then. */
const monthOf = ({ when = '' }: Turn): string => `${MONTHS[Number(when.slice(5, 7)) - 1] ?? ''} ${when.slice(0, 4)}`;

function memoised<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    if (!known.has(text)) known.set(text, compute(text));
    return known.get(text) as T;
  };
}

/** How well each turn matches a message, by BM25 and by its neighbours. Zero is no match. */
export function relevance(turns: Turn[], message: string): Float64Array {
  const terms = termsOf(message);
  const inLabel = memoised(terms.within);
  const names = new Set([...new Set(turns.map(({ sender = '' }) => sender))].flatMap(inLabel));
  const index = new MiniSearch<{ id: number; terms?: string }>({
    fields: ['terms'],
    tokenize: (text: string): string[] => text.split(' '),
    processTerm: (term: string): string => term,
  });
  for (const [id, turn] of turns.entries()) {
    index.add({ id, terms: [...terms.within(turn.text), ...inLabel(monthOf(turn))].join(' ') || undefined });
  }
  const scores = new Float64Array(turns.length + SPREAD.length);
  const boostTerm = (term: string): number => (names.has(term) ? NAME_WEIGHT : 1);
  // Only matching words are indexed, so document length is meaningless: `b: 0` turns its normalisation off.
  for (const hit of index.search(terms.all.join(' '), { boostTerm, bm25: { k: 1.2, b: 0, d: 0.5 } })) {
    // The library multiplies by the number of terms found, which lets several common words outrank a rare one.
    const score = hit.score / hit.queryTerms.length;
    for (const [step, share] of SPREAD.entries()) scores[hit.id + step] = (scores[hit.id + step] ?? 0) + score * share;
  }
  const boost = (at: number): number => (inLabel(turns[at]?.sender ?? '').length > 0 ? NAMED_BOOST : 1);
  return scores.subarray(MATCH_AT, MATCH_AT + turns.length).map((score, at) => score * boost(at));
}
