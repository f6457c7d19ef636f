// Lengths count code points, as Python Arka's do, so a cut never splits a surrogate pair.

export function firstChars(text: string, count: number): string {
  return text.length <= count ? text : [...text.slice(0, count * 2)].slice(0, count).join('');
}

export function lastChars(text: string, count: number): string {
  return text.length <= count ? text : [...text.slice(-count * 2)].slice(-count).join('');
}

export function charCount(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; index += (text.codePointAt(index) ?? 0) > 0xffff ? 2 : 1) count++;
  return count;
}

export function longerThan(text: string, count: number): boolean {
  return text.length > count && charCount(text) > count;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** Drops the blank lines around a program's output, but not the indentation of its first line. */
export function trimOutput(text: string): string {
  const firstVisible = text.length - text.trimStart().length;
  return text.slice(text.lastIndexOf('\n', firstVisible) + 1).trimEnd();
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const TERMINAL_CONTROLS = /\r\n|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Replaces control and bidi characters with visible text such as `^[`. Newlines and tabs stay. */
export function harmless(text: string): string {
  return text.replace(TERMINAL_CONTROLS, (control) => {
    if (control === '\r\n') return '\n';
    const code = control.charCodeAt(0);
    return code < 0x80 ? `^${String.fromCharCode(code ^ 0x40)}` : `<${code.toString(16)}>`;
  });
}

/** Quotes text as one argument for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, noun: string): string {
  return `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A 64-bit FNV-1a hash. Not cryptographic: it avoids loading node:crypto, which slows startup. */
export function fingerprint(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (let index = 0; index < text.length; index++) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(text.charCodeAt(index))) * 0x100000001b3n);
  }
  return hash.toString(16).padStart(16, '0');
}

/** Ten lower-case hex digits, the shape of Python Arka's ids. Unique enough, and not secret. */
export function randomId(): string {
  return Math.floor(Math.random() * 16 ** 10)
    .toString(16)
    .padStart(10, '0');
}

/** How Python Arka's reports spell a boolean. */
export function pythonBoolean(value: boolean): string {
  return value ? 'True' : 'False';
}

export const ON_WORDS = ['true', '1', 'yes', 'on'];
export const OFF_WORDS = ['false', '0', 'no', 'off'];

/** A boolean as people write it in a setting, a file or a request. Undefined for any other text. */
export function parseBoolean(text: string): boolean | undefined {
  if (ON_WORDS.includes(text.toLowerCase())) return true;
  return OFF_WORDS.includes(text.toLowerCase()) ? false : undefined;
}

/** The items of a list that is separated by commas or spaces. */
export function splitList(text: string): string[] {
  return text.match(/[^\s,]+/g) ?? [];
}
