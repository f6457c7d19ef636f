import { isAscii } from 'node:buffer';

// Search ignores case, accents, width and Unicode composition. The text is not normalised. Instead the pattern lists
// each letter's spellings, so that match offsets refer to the original text.

/** Marks that writers often omit: accents, Hebrew and Arabic vowel points, and the Arabic tatweel. */
export const OPTIONAL_MARKS = /[\u0300-\u0337\u0339-\u036f]|[\u0591-\u05bd\u05c1\u05c2]|[\u064b-\u065f\u0670]|\u0640/g;
/** The same marks, as UTF-8 bytes. */
const OPTIONAL_MARK_BYTES = String.raw`\xcc[\x80-\xbf]|\xcd[\x80-\xaf]|\xd6[\x91-\xbd]|\xd7[\x81\x82]|\xd9[\x80\x8b-\x9f\xb0]`;

/** Letter variants that NFD does not decompose. Persian is often typed with the Arabic yeh and kaf. */
const VARIANTS: Record<string, string> = { ς: 'σ', ß: 'ss', ø: 'o', ł: 'l', đ: 'd', '’': "'", ي: 'ی', ى: 'ی', ك: 'ک' };
const VARIANT = new RegExp(`[${Object.keys(VARIANTS).join('')}]`, 'g');

/** The Unicode ranges in which a letter has more spellings than upper and lower case. */
const RICH_RANGES = [
  [0x41, 0x6ff],
  [0x1e00, 0x212b],
  [0xff01, 0xff9f],
] as const;

/** Replaces full-width ASCII and half-width katakana. */
const inUsualWidth = (text: string): string => text.replace(/[\uff01-\uff9f]+/g, (run) => run.normalize('NFKD'));

/** The canonical form: two texts match each other if their plain forms are equal. */
export function plainForm(text: string): string {
  const small = inUsualWidth(text).normalize('NFD').replace(OPTIONAL_MARKS, '').toUpperCase().toLowerCase();
  return small.replace(VARIANT, (variant) => VARIANTS[variant] as string);
}

/** Maps each plain form to the other characters that have it. */
function spellingTable(): Map<string, string[]> {
  const chars: string[] = [];
  for (const [from, to] of RICH_RANGES) for (let code = from; code <= to; code++) chars.push(String.fromCharCode(code));
  // One call for all of them is much faster than one each.
  const forms = plainForm(chars.join('\n')).split('\n');
  const table = new Map<string, string[]>();
  for (const [index, form] of forms.entries()) {
    const char = chars[index] as string;
    if (form === char) continue;
    if (!table.has(form)) table.set(form, []);
    table.get(form)?.push(char);
  }
  return table;
}

let spellings: Map<string, string[]> | undefined;

function spellingsOf(plain: string): string[] {
  spellings ??= spellingTable();
  return spellings.get(plain) ?? [];
}

/** Returns the source of a pattern for any one of these characters, with the marks that may follow it. */
type Spell = (chars: string[]) => string;

function letterSource(letter: string, spell: Spell): string {
  const plain = plainForm(letter);
  const parts = [...plain];
  const forms = new Set([letter, plain, plain.toUpperCase(), ...spellingsOf(plain)]);
  const whole = spell([...forms].filter((form) => [...form].length === 1));
  // `ß` also matches `ss`, and a Korean syllable its separate jamo.
  return parts.length > 1 ? `(?:${whole}|${parts.map((part) => letterSource(part, spell)).join('')})` : whole;
}

function wordSource(word: string, spell: Spell, mostLetters?: number): string {
  const sources = [...new Set([word, inUsualWidth(word).normalize('NFC')])].map((form) => {
    const letters = form.replace(OPTIONAL_MARKS, '').match(/[sS]{2}|./gsu) ?? [];
    return letters.slice(0, mostLetters).reduce((source, letter) => source + letterSource(letter, spell), '');
  });
  return `(?:${[...new Set(sources)].join('|') || '(?!)'})`;
}

/** Finds `query` as plain text, across any spacing. */
export function searchPattern(query: string): RegExp {
  const spell: Spell = (chars) => `[${chars.join('').replace(/[\\\]^-]/g, '\\$&')}](?:${OPTIONAL_MARKS.source})*`;
  const words = query.trim().split(/\s+/);
  return new RegExp(words.map((word) => wordSource(word, spell)).join('\\s+'), 'u');
}

const HINT_LETTERS = 16;

/**
 * A prefilter for raw JSON bytes read as Latin-1, which is cheaper than decoding UTF-8. It matches everything that
 * `searchPattern` would, with some false positives. Bytes that are all ASCII get a pattern that is several times faster.
 */
export function searchHint(query: string): (bytes: Buffer) => RegExp {
  const bytesOf = (char: string): string =>
    Buffer.from(JSON.stringify(char).slice(1, -1)).toString('hex').replace(/../g, '\\x$&');
  const anyOf: Spell = (chars) => `(?:${chars.map(bytesOf).join('|') || '(?!)'})`;
  const longest = query.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  const hintBy = (spell: Spell): RegExp => new RegExp(wordSource(longest, spell, HINT_LETTERS));
  const forAscii = hintBy((chars) => anyOf(chars.filter((char) => char < '\x80')));
  const forAny = hintBy((chars) => `${anyOf(chars)}(?:${OPTIONAL_MARK_BYTES})*`);
  return (bytes) => (isAscii(bytes) ? forAscii : forAny);
}
