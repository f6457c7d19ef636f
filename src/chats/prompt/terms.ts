import { stemmer } from 'stemmer';
import { OPTIONAL_MARKS } from '../../base/search-pattern.ts';

const MOST_TERMS = 32;
/** Of a long message, only this much of each end is searched for. */
const END_CHARS = 1000;
/** Ranking would give these no weight anyway. Leaving them out saves indexing nearly every turn. */
const COMMON = new Set(
  `a about am an and any are as at be been but by can could did do does for from had has have he her him his how i if in
  is it its me my of on or our s she so t that the their them there they this to us was we were what when where which
  who why will with would you your`.split(/\s+/),
);
/** Scripts that put no space between words, or that join small words to the front or back of others. */
const RUNS_ON =
  /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}\p{sc=Arab}\p{sc=Hebr}]/u;
const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu;
/** Arabic and Hebrew affixes: the article, then plurals and possessives. At least three letters are kept. */
const SEMITIC_PREFIX = /^(?:[وبفك]?ال|لل|ה)(?=...)/;
const SEMITIC_SUFFIX = /(?<=...)(?:ت?(?:ها|هم|كم|نا|ي|ك|ه)|ات|ون|ين|ة|ים|ות)$/;

function folded(text: string): string {
  const lower = text.toLowerCase();
  return /[^\0-\x7f]/.test(lower) ? lower.normalize('NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC') : lower;
}

function wordsIn(text: string): string[] {
  const words = text.match(WORD) ?? [];
  if (!RUNS_ON.test(text)) return words;
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  return words.flatMap((word) => [...segmenter.segment(word)].map(({ segment }) => segment));
}

/** The prefix that a word's inflections share. Outside English, endings are guessed by length. */
function rootOf(word: string): string {
  if (/\d/.test(word)) return word;
  if (/\p{sc=Hang}/u.test(word)) return word.slice(0, Math.max(2, word.length - 2));
  if (RUNS_ON.test(word)) return folded(word).replace(SEMITIC_PREFIX, '').replace(SEMITIC_SUFFIX, '');
  if (!/^[a-z]+$/.test(word)) return word.slice(0, Math.max(word.length > 4 ? 4 : 3, word.length - 2));
  const stem = stemmer(word);
  let shared = 0;
  while (shared < stem.length && stem[shared] === word[shared]) shared++;
  return stem.slice(0, shared > 4 && /[eiy]/.test(stem.charAt(shared - 1)) ? shared - 1 : Math.min(shared, 7));
}

export interface Terms {
  all: string[];
  /** Every occurrence of those terms in a text. */
  within(text: string): string[];
}

/** The terms of a message. Looking for just these is several times quicker than splitting every turn into words. */
export function termsOf(message: string): Terms {
  const ends = message.length > 2 * END_CHARS ? `${message.slice(0, END_CHARS)} ${message.slice(-END_CHARS)}` : message;
  const words = wordsIn(ends.normalize('NFKC').toLowerCase()).filter((word) => !COMMON.has(word));
  const roots = words.map((word) => folded(rootOf(word))).filter((root) => root !== '');
  const all = [...new Set(roots)].sort((a, b) => b.length - a.length).slice(0, MOST_TERMS);
  if (all.length === 0) return { all, within: () => [] };
  const patternOf = (term: string): string => {
    if (RUNS_ON.test(term)) return term;
    if (!/^\w+$/.test(term)) return `(?<![\\p{L}\\p{M}])${term}`;
    // A short root starts too many other words.
    return term.length < 4 ? `\\b${term}(?=(?:\\w?(?:s|ed|ing|ies|y))?\\b)` : `\\b${term}`;
  };
  const pattern = new RegExp(all.map(patternOf).join('|'), 'gu');
  return { all, within: (text) => folded(text).match(pattern) ?? [] };
}
