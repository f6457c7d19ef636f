import { parse, type Token } from './markdown-parser.ts';
import type { Theme } from './theme.ts';

const STYLES: Record<string, keyof Theme> = { em: 'italic', strong: 'bold', s: 'strike' };

/** What may stand beside emphasis. CJK and later scripts put no space between words, so any of their characters may. */
const MAY_PRECEDE = /^$|[\s([{"'“‘«—–\u2e80-\uffff]/;
const MAY_FOLLOW = /^$|[\s)\]}"'”’»—–.,:;!?…\u2e80-\uffff-]/;

const textOf = (token: Token | undefined): string => (token?.type === 'text' ? token.content : '');

/**
 * The text beside a token. markdown-it leaves an empty text token in place of the second `*` of `**`, which is skipped.
 */
const beside = (tokens: Token[], at: number, side: 1 | -1): string =>
  textOf(tokens[at + side]) || (tokens[at + side]?.type === 'text' ? textOf(tokens[at + side * 2]) : '');

/** Emphasis counts only around whole words, so `2*3*4`, globs and `__init__` are shown as written. */
function isEmphasis(tokens: Token[], open: number, close: number): boolean {
  const [first, last] = [beside(tokens, open, 1), beside(tokens, close, -1)];
  const isName = tokens[open]?.markup.startsWith('_') && first === last && /^\w+$/.test(first);
  const isGlob = /^[/.,*]/.test(first) || /[/*\\]/.test(last.slice(-1));
  return (
    !isName &&
    !isGlob &&
    MAY_PRECEDE.test(beside(tokens, open, -1).slice(-1)) &&
    MAY_FOLLOW.test(beside(tokens, close, 1).charAt(0))
  );
}

/** The address always shows, so that a label cannot disguise it. */
function link(token: Token, label: string, theme: Theme): string {
  const [address, title] = [token.attrGet('href'), token.attrGet('title')];
  if (address === label && !title) return theme.underline(label);
  return `${theme.underline(label)} ${theme.muted(`(${address}${title ? ` "${title}"` : ''})`)}`;
}

/** Paints the emphasis, code and links of a paragraph. */
export function inline(text: string, theme: Theme): string {
  if (!/[*_`[~]/.test(text)) return text;
  const tokens = parse('inline', text);
  const opened: { at: number; before: string; isOutermost: boolean }[] = [];
  const openTags = new Set<string>();
  let drawn = '';
  for (const [at, token] of tokens.entries()) {
    const { type, tag, markup, content, nesting } = token;
    const start = nesting < 0 ? opened.pop() : undefined;
    if (nesting > 0) {
      opened.push({ at, before: drawn, isOutermost: !openTags.has(tag) });
      openTags.add(tag);
      drawn = '';
    } else if (start) {
      const style = STYLES[tag];
      if (start.isOutermost) openTags.delete(tag);
      if (!style) drawn = link(tokens[start.at] as Token, drawn, theme);
      // Painting each level of a deep nest would take quadratic time.
      else if (start.isOutermost && isEmphasis(tokens, start.at, at)) drawn = theme[style](drawn);
      else drawn = markup + drawn + markup;
      drawn = start.before + drawn;
    } else if (type !== 'code_inline') drawn += content;
    else if (/[a-z\d=$\\]/i.test(textOf(tokens[at - 1]).slice(-1))) drawn += markup + content + markup;
    else drawn += theme.code(content);
  }
  return drawn;
}
