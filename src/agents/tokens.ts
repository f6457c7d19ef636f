// No one tokenizer serves every model, and each is megabytes. These weights were fitted to OpenAI's o200k, to err high.

const [WIDE, LOWER, UPPER, DIGIT, SPACE, MARK] = [0, 1, 2, 3, 4, 5];

function kindOf(code: number): number {
  if (code > 0x7f) return WIDE;
  if (code >= 0x61 && code <= 0x7a) return LOWER;
  if (code >= 0x41 && code <= 0x5a) return UPPER;
  if (code >= 0x30 && code <= 0x39) return DIGIT;
  return code === 0x20 ? SPACE : MARK;
}

/** What one UTF-16 unit outside ASCII costs, by its block. */
function wideCost(code: number): number {
  // An accent splits the Latin word around it.
  if (code < 0x370) return 1;
  // Greek, Cyrillic, Hebrew and Arabic; then the scripts of India, and Thai.
  if (code < 0x700) return 0.5;
  if (code >= 0x900 && code < 0xe80) return 0.6;
  // Chinese, Japanese and Korean; then each half of an emoji.
  if (code >= 0x3000 && code < 0xd800) return 1;
  if (code >= 0xd800 && code < 0xe000) return 1.25;
  // Rarer scripts and symbols are tokenised byte by byte.
  return 2.25;
}

function costOf(code: number, kind: number, before: number): number {
  if (kind === WIDE) return wideCost(code);
  if (kind === SPACE) return 0.12;
  if (kind === MARK) return before === DIGIT ? 1.2 : 0.6;
  // A change of character class inside a word starts a new token, which is what makes hashes and base64 expensive.
  if (kind === DIGIT) return before === DIGIT ? 0.4 : 1.3;
  if (before === DIGIT) return 1;
  if (kind === UPPER) return before === LOWER ? 1.2 : 0.45;
  return 0.26;
}

/** About how many tokens a text takes, in any script. Linear in time, at about 10 ms a megabyte. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let before = SPACE;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const kind = kindOf(code);
    tokens += costOf(code, kind, before);
    before = kind;
  }
  return Math.ceil(tokens);
}

/** The text, or as much of its start and end as fits in `tokens`, with a mark where the middle was. */
export function cutToTokens(text: string, tokens: number): string {
  let cut = text;
  let half = text.length / 2;
  for (let size = estimateTokens(cut); size > tokens && half > 0; size = estimateTokens(cut)) {
    half = Math.floor((half * 0.95 * Math.max(0, tokens)) / size);
    const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
    const end = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
    cut = `${start}\n[${text.length - start.length - end.length} characters left out]\n${end}`;
  }
  return cut.length < text.length ? cut : text;
}
