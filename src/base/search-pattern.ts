// A search ignores letter case, accents and how a letter is composed. Its pattern lists each letter's spellings, so
// that a match has its place in the text as it was written.

/** What people type one day and leave out the next: accents, Hebrew and Arabic vowels, and the Arabic stretch. */
export const OPTIONAL_MARKS = /[\u0300-\u0337\u0339-\u036f]|[\u0591-\u05bd\u05c1\u05c2]|[\u064b-\u065f\u0670]|\u0640/g;
const OPTIONAL_MARK_BYTES = String.raw`\xcc[\x80-\xbf]|\xcd[\x80-\xaf]|\xd6[\x91-\xbd]|\xd7[\x81\x82]|\xd9[\x80\x8b-\x9f\xb0]`;

/** Variants that Unicode does not take apart. */
const VARIANTS: Record<string, string> = { ς: 'σ', ß: 'ss', ø: 'o', ł: 'l', đ: 'd', '’': "'" };
const VARIANT = new RegExp(`[${Object.keys(VARIANTS).join('')}]`, 'g');

/** The stretches of Unicode with letters that have more spellings than a capital and a small one. */
const RICH_RANGES = [
  [0x41, 0x6ff],
  [0x1e00, 0x212b],
] as const;

/** Equal for all texts that a search takes for the same. */
export function plainForm(text: string): string {
  const small = text.normalize('NFD').replace(OPTIONAL_MARKS, '').toUpperCase().toLowerCase();
  return small.replace(VARIANT, (variant) => VARIANTS[variant] as string);
}

let spellings: Map<string, string[]> | undefined;

function spellingsOf(plain: string): string[] {
  if (!spellings) {
    spellings = new Map();
    const chars: string[] = [];
    for (const [from, to] of RICH_RANGES)
      for (let code = from; code <= to; code++) chars.push(String.fromCharCode(code));
    const forms = plainForm(chars.join('\n')).split('\n');
    for (const [at, form] of forms.entries()) {
      if (form !== chars[at])
        spellings.get(form)?.push(chars[at] as string) ?? spellings.set(form, [chars[at] as string]);
    }
  }
  return spellings.get(plain) ?? [];
}

/** Gives the source of a pattern for any one of these characters, with the marks that may follow it. */
type Spell = (chars: string[]) => string;

function letterSource(letter: string, spell: Spell): string {
  const plain = plainForm(letter);
  const parts = [...plain];
  const forms = new Set([letter, plain, plain.toUpperCase(), ...spellingsOf(plain)]);
  const whole = spell([...forms].filter((form) => [...form].length === 1));
  // `ß` is also `ss`, and a Korean syllable is also its letters.
  return parts.length > 1 ? `(?:${whole}|${parts.map((part) => letterSource(part, spell)).join('')})` : whole;
}

function wordSource(word: string, spell: Spell, mostLetters?: number): string {
  const sources = [...new Set([word, word.normalize('NFC')])].map((form) => {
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

/** Finds all that `searchPattern` does, and more, in bytes of JSON that are read as Latin-1. Decoding costs more. */
export function searchHint(query: string): RegExp {
  const bytesOf = (char: string): string =>
    Buffer.from(JSON.stringify(char).slice(1, -1)).toString('hex').replace(/../g, '\\x$&');
  const spell: Spell = (chars) => `(?:${chars.map(bytesOf).join('|')})(?:${OPTIONAL_MARK_BYTES})*`;
  const longest = query.split(/\s+/).reduce((a, b) => (b.length > a.length ? b : a));
  return new RegExp(wordSource(longest, spell, HINT_LETTERS));
}
