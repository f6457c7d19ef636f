/** Cyrillic and Greek letters that pass for Latin ones, each followed by the letter it imitates. */
const LOOKALIKES = 'аaвbеeкkмmнhоoрpсcтtуyхxіiјjѕsԁdɡgıiαaεeιiκkνvοoρpτtυu';
/** Unicode's tag characters are an invisible copy of ASCII, which starts here. */
const TAG_BLOCK = 0xe0000;
const OFTEN_DISGUISED = ['ignore', 'disregard', 'previous', 'instruction'];
/** Indexed by digit: the letter that it replaces in leetspeak, as in `1gn0re`. */
const DIGIT_LETTERS = 'oi2eas6t89';

export interface PromptText {
  /** Lower case, single spaces, and no accents, invisible characters or lookalike letters. */
  plain: string;
  /** `plain` without any separators. Only set when words seem broken up, since it loses word boundaries. */
  squeezed?: string;
}

export function readPrompt(text: string): PromptText {
  const folded = /[\u0080-\uffff]/.test(text) ? foldUnicode(text) : text.toLowerCase();
  const visible = folded.replaceAll('\0', '');
  const plain = visible.replace(/\s+/g, ' ');
  const squeezed = squeeze(plain);
  const disguised =
    (visible !== folded && /[a-z]\0{1,20}[a-z]/.test(folded)) ||
    /\b(?:[a-z][ .*_-]){4}|ignore[._-](?:all|your|pr)/.test(plain) ||
    OFTEN_DISGUISED.some((word) => squeezed.includes(word) && !plain.includes(word));
  return disguised ? { plain, squeezed } : { plain };
}

/** Drops accents the way `readPrompt` does, so that rules can be written in each language's own spelling. */
export function dropAccents(text: string): string {
  return text.normalize('NFKD').replace(/[\u0300-\u036f]|\u093c/g, '');
}

function squeeze(plain: string): string {
  return plain.replace(/[ .*_-]+/g, '').replace(/[013457]/g, (digit) => DIGIT_LETTERS.charAt(Number(digit)));
}

/** Invisible characters become NUL, so that the caller can tell that they were there. */
function foldUnicode(text: string): string {
  // This one Arabic ligature would unfold into 18 characters.
  const folded = dropAccents(text.replaceAll('\ufdfa', ' '))
    .replace(/\udb40[\udc20-\udc7e]/g, (tag) => String.fromCharCode((tag.codePointAt(0) ?? 0) - TAG_BLOCK))
    .replace(/[\u00ad\u061c\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff]|[\ufe00-\ufe0f]/g, '\0')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”„«»]/g, '"')
    .toLowerCase();
  return /[\u0131-\u0501]/.test(folded) ? folded.replace(/[a-z\u0131-\u0501]{2,40}/g, unmaskWord) : folded;
}

/** A word wholly in another script is that language's own, so only mixed words are changed. */
function unmaskWord(word: string): string {
  if (!/[a-z]/.test(word)) return word;
  return word.replace(/[^a-z]/g, (letter) => {
    const at = LOOKALIKES.indexOf(letter);
    return at < 0 ? letter : LOOKALIKES.charAt(at + 1);
  });
}
