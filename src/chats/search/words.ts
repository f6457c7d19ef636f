import { plainForm } from '../../base/search-pattern.ts';

/** Symbols, and scripts with no spaces between words, such as Thai, Chinese and Japanese. Korean jamo are excluded. */
const RUN_ON = /[^\0-\u0dff\u10a0-\u11ff\s]+/gu;
/** ASCII's punctuation ends a word, as a space does. */
const WORD = /[^\s\0-/:-@[-`{-\x7f]+/g;

function inPairs(run: string): string {
  const chars = [...run];
  const pairs = chars.slice(1).map((char, at) => chars[at] + char);
  return ` ${pairs.join(' ') || run} `;
}

/** The words that the index lists. If a text holds a query, each of the query's words lies within one of the text's. */
export function indexWords(text: string): string[] {
  return plainForm(text).replace(/\p{M}/gu, '').replace(RUN_ON, inPairs).match(WORD) ?? [];
}
