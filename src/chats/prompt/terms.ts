import { stemmer } from 'stemmer';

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
const WORD = /[\p{L}\p{M}\p{N}]+/gu;

function wordsIn(text: string): string[] {
  const words = text.match(WORD) ?? [];
  if (!RUNS_ON.test(text)) return words;
  const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
  return words.flatMap((word) => [...segmenter.segment(word)].map(({ segment }) => segment));
}

/** What the forms of a word start with. Outside English, endings are guessed by length. */
function rootOf(word: string): string {
  if (/\d/.test(word)) return word;
  if (/\p{sc=Hang}/u.test(word)) return word.slice(0, Math.max(2, word.length - 2));
  if (RUNS_ON.test(word)) return word.replace(/^(?:ال|ה)(?=...)/, '');
  if (!/^[a-z]+$/.test(word)) return word.slice(0, Math.max(word.length > 4 ? 4 : 3, word.length - 2));
  const stem = stemmer(word);
  let shared = 0;
  while (shared < stem.length && stem[shared] === word[shared]) shared++;
  return stem.slice(0, shared > 4 && /[eiy]/.test(stem.charAt(shared - 1)) ? shared - 1 : Math.min(shared, 7));
}

export interface Terms {
  all: string[];
  /** Those that a text holds, once for each time that it does. */
  within(text: string): string[];
}

/** The terms of a message. Looking for just these is several times quicker than splitting every turn into words. */
export function termsOf(message: string): Terms {
  const ends = message.length > 2 * END_CHARS ? `${message.slice(0, END_CHARS)} ${message.slice(-END_CHARS)}` : message;
  const words = wordsIn(ends.normalize('NFC').toLowerCase()).filter((word) => !COMMON.has(word));
  const all = [...new Set(words.map(rootOf))].sort((a, b) => b.length - a.length).slice(0, MOST_TERMS);
  if (all.length === 0) return { all, within: () => [] };
  const patternOf = (term: string): string => {
    if (RUNS_ON.test(term)) return term;
    if (!/^\w+$/.test(term)) return `(?<![\\p{L}\\p{M}])${term}`;
    // A short root starts too many other words.
    return term.length < 4 ? `\\b${term}(?=(?:\\w?(?:s|ed|ing|ies|y))?\\b)` : `\\b${term}`;
  };
  const pattern = new RegExp(all.map(patternOf).join('|'), 'gu');
  return { all, within: (text) => text.toLowerCase().match(pattern) ?? [] };
}
