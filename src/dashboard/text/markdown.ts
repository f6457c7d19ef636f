import { diffLines } from './diff.ts';
import { inline } from './markdown-inline.ts';
import { DEEPEST, parse, type Token } from './markdown-parser.ts';
import { isTableRule, tableLines } from './markdown-table.ts';
import { languageOf } from './pieces.ts';
import { colouredLines } from './syntax.ts';
import type { Theme } from './theme.ts';
import { textWidth, wrap } from './width.ts';

const MAYBE_MARKDOWN = /[*_`#>[|~]|^ *(?:[-+]|\d+[.)])\s|^-{3}/m;

/** Lines that only look like a quote, a list or a rule: `>= 5`, Python's `>>> `, cron's `* * `, a sign alone. */
const LOOKALIKE = /^( *)(?=>+[^\s>]|>>> |\* [*\d][\s/,-]|[-+*] *$)/gm;
/** Put before such a line, so that the parser sees no syntax there. Sanitised text never contains this character. */
const GUARD = '\x01';

/** Nesting stops indenting once this few columns are left. */
const NARROWEST = 12;

interface Node {
  token: Token;
  children: Node[];
}

interface Document {
  source: string[];
  theme: Theme;
  /** If there are `+` bullets, `+` and `-` carry meaning (a diff, or pros and cons), and are not replaced by `•`. */
  hasPluses: boolean;
}

const unguarded = (text: string): string => text.replaceAll(GUARD, '');

function treeOf(tokens: Token[]): Node[] {
  const levels: Node[][] = [[]];
  for (const token of tokens) {
    const node = { token, children: [] };
    if (token.nesting < 0) levels.pop();
    else levels.at(-1)?.push(node);
    if (token.nesting > 0) levels.push(node.children);
  }
  return levels[0] ?? [];
}

function indented(lead: string, rest: string, width: number, lines: (width: number) => string[]): string[] {
  const isNarrow = width - textWidth(lead) < NARROWEST;
  const inner = lines(isNarrow ? width : width - textWidth(lead));
  // Without room to indent, a number or a bullet gets a line of its own.
  if (isNarrow) return lead === rest ? inner : [...wrap(lead, width), ...inner];
  return (inner.length > 0 ? inner : ['']).map((line, index) => (index === 0 ? lead : rest) + line);
}

function listItem({ token: { info, markup }, children }: Node, width: number, document: Document): string[] {
  const keepsSign = info !== '' || (document.hasPluses && markup !== '*');
  const text = children[0]?.children[0]?.token;
  const [box = ''] = (text?.type === 'inline' && /^\[[ xX]\] /.exec(text.content)) || [];
  if (text && box) text.content = text.content.slice(box.length);
  const marker = `${keepsSign ? info + markup : '•'} ${box}`;
  return indented(document.theme.accent(marker), ' '.repeat(marker.length), width, (inner) =>
    blocks(children, inner, document),
  );
}

/** The parser takes a table for a paragraph, so this finds the tables in one by the rule under their header. */
function paragraph(text: string, width: number, theme: Theme): string[] {
  const lines = text.split('\n');
  const drawn: string[][] = [];
  let from = 0;
  const prose = (to: number): void => {
    if (to > from) drawn.push(wrap(inline(lines.slice(from, to).join('\n'), theme), width));
  };
  for (let rule = 1; rule < lines.length; rule++) {
    if (rule === from || !isTableRule(lines[rule] ?? '') || !lines[rule - 1]?.includes('|')) continue;
    prose(rule - 1);
    for (from = rule + 1; lines[from]?.includes('|'); ) from++;
    drawn.push(tableLines(lines.slice(rule - 1, from), width, theme));
    rule = from;
  }
  prose(lines.length);
  return drawn.flat();
}

function code({ info, content }: Token, width: number, theme: Theme): string[] {
  // The name of a language is left out, but not words that follow it, such as a file's name.
  const caption = /^[\w+#-]*$/.test(info.trim()) ? [] : wrap(theme.muted(info.trim()), width);
  const text = unguarded(content).replace(/\n$/, '');
  const language = languageOf(info);
  const draw = (inner: number): string[] =>
    /^(diff|patch)$/i.test(language)
      ? diffLines(text, { theme, width: inner })
      : wrap(colouredLines(text.split('\n'), language, theme)?.join('\n') ?? theme.code(text), inner);
  return [...caption, ...(content ? indented('  ', '  ', width, draw) : [])];
}

function block(node: Node, width: number, document: Document): string[] {
  const { token, children } = node;
  const { theme } = document;
  const text = (): string => unguarded(children[0]?.token.content ?? '');
  switch (token.type) {
    case 'heading_open':
      return wrap(theme.bold(theme.accent(inline(text() || token.markup, theme))), width);
    case 'paragraph_open':
      return paragraph(text(), width, theme);
    case 'fence':
    case 'code_block':
      return code(token, width, theme);
    case 'blockquote_open':
      return indented(theme.muted('▌ '), theme.muted('▌ '), width, (inner) => blocks(children, inner, document));
    case 'list_item_open':
      return listItem(node, width, document);
    case 'hr':
      return [theme.muted('─'.repeat(width))];
    default:
      return blocks(children, width, document);
  }
}

function blocks(nodes: Node[], width: number, document: Document): string[] {
  return nodes.flatMap((node, index) => {
    const hasGap = index > 0 && /^[ >]*$/.test(document.source[(node.token.map?.[0] ?? 0) - 1] ?? '');
    const lines = block(node, width, document);
    return hasGap ? ['', ...lines] : lines;
  });
}

/** Lays out Markdown that is already safe to draw. Line breaks stay where they were written, as chat users expect. */
export function markdownLines(text: string, width: number, theme: Theme): string[] {
  if (!MAYBE_MARKDOWN.test(text)) return wrap(text, width);
  const guarded = text.replace(LOOKALIKE, `$1${GUARD}`);
  const tokens = parse('block', `${guarded}\n`);
  if (tokens.some(({ level }) => level >= DEEPEST - 2)) return wrap(text, width);
  const hasPluses = tokens.some(({ type, markup }) => type === 'bullet_list_open' && markup === '+');
  return blocks(treeOf(tokens), width, { source: guarded.split('\n'), theme, hasPluses });
}
