import type { ParseOptions, TokenType } from 'sugar-high/core';
import type { Theme } from './theme.ts';

/** More than a piece of a long text holds. With this bound, no input can make colouring slower than linear. */
const MOST_CHARS = 6000;
/** A longer line is data or minified code, on which the library is at its slowest. */
const LINE_CHARS = 400;

/** Green and red are left to diffs. */
const TONES: Partial<Record<TokenType, keyof Theme>> = {
  keyword: 'code',
  string: 'warn',
  class: 'accent',
  entity: 'accent',
  comment: 'muted',
};

/** Names and file endings that the library does not know. */
const ALIASES = new Map(Object.entries({ mjs: 'js', cjs: 'js', mts: 'ts', cts: 'ts', h: 'c', hpp: 'cpp', fish: 'sh' }));

let library: (typeof import('sugar-high/core') & typeof import('sugar-high/lang')) | undefined;

/** Until this has resolved, code is drawn without colours. */
export async function loadSyntax(): Promise<void> {
  const [core, languages] = await Promise.all([import('sugar-high/core'), import('sugar-high/lang')]);
  library = { ...core, ...languages };
}

export const hasSyntax = (): boolean => library !== undefined;

/** `name` is a language's, or a file's. */
function rulesFor(name: string): ParseOptions | undefined {
  const ending = name.toLowerCase().split(/[./]/).at(-1) ?? '';
  const id = library?.lang(ALIASES.get(ending) ?? ending);
  // The rules for prose would take each apostrophe for the start of a string.
  return id === 'plaintext' ? undefined : library?.languages.find((language) => language.id === id)?.config;
}

/**
 * Highlights sanitised lines without changing any character. Undefined if the language is unknown or the code too long.
 */
export function colouredLines(lines: string[], language: string, theme: Theme): string[] | undefined {
  const code = lines.map((line) => (line.length > LINE_CHARS ? '' : line)).join('\n');
  const rules = rulesFor(language);
  if (!library || !rules || code.length > MOST_CHARS) return undefined;
  const parsed = library.parse(code, rules).lines;
  return lines.map((line, index) => {
    const tokens = parsed[index]?.tokens ?? [];
    if (tokens.map(({ value }) => value).join('') !== line) return line;
    return tokens.map(({ type, value }) => (TONES[type] ? theme[TONES[type]](value) : value)).join('');
  });
}
