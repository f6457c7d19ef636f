import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import type { Theme } from './theme.ts';
import { fit, textWidth, wrap } from './width.ts';

const MAYBE_MARKDOWN = /[*_`#>[|~]|^\s*(?:[-+]|\d+[.)])\s|^-{3}/m;

/** Nesting stops indenting once this few columns are left. */
const NARROWEST = 12;

/** Lays out Markdown that is already safe to draw. Line breaks stay where they were written, as chat users expect. */
export function markdownLines(text: string, width: number, theme: Theme): string[] {
  if (!MAYBE_MARKDOWN.test(text)) return wrap(text, width);
  try {
    return blocks(Lexer.lex(text), width, theme);
  } catch {
    // Nested deeper than the lexer's stack.
    return wrap(text, width);
  }
}

function inline(tokens: Token[] | undefined, theme: Theme): string {
  const one = (token: MarkedToken): string => {
    switch (token.type) {
      // `__init__` is a name far more often than it is bold.
      case 'strong':
        return /^__\w+__$/.test(token.raw) ? token.raw : theme.bold(inline(token.tokens, theme));
      case 'em':
        return theme.italic(inline(token.tokens, theme));
      case 'del':
        return token.raw.startsWith('~~') ? theme.strike(inline(token.tokens, theme)) : token.raw;
      case 'codespan':
        return theme.code(token.text);
      case 'br':
        return '\n';
      case 'link':
      case 'image': {
        // The address always shows, so that a label cannot disguise it.
        const label = theme.underline(inline(token.tokens, theme));
        return token.raw.endsWith(')') && token.href !== token.text
          ? `${label} ${theme.muted(`(${token.href})`)}`
          : label;
      }
      case 'text':
        return token.tokens ? inline(token.tokens, theme) : token.raw;
      default:
        return token.raw;
    }
  };
  return ((tokens ?? []) as MarkedToken[]).map(one).join('');
}

function indented(lead: string, rest: string, width: number, lines: (width: number) => string[]): string[] {
  if (width - textWidth(lead) < NARROWEST) return lines(width);
  return lines(width - textWidth(lead)).map((line, index) => (index === 0 ? lead : rest) + line);
}

function list({ items, ordered, start }: Tokens.List, width: number, theme: Theme): string[] {
  return items.flatMap((item, index) => {
    const marker = `${ordered ? `${Number(start) + index}.` : '•'} ${item.task ? `[${item.checked ? 'x' : ' '}] ` : ''}`;
    const content = item.tokens.filter((token) => token.type !== 'checkbox');
    return indented(theme.accent(marker), ' '.repeat(marker.length), width, (inner) => {
      const lines = blocks(content, inner, theme);
      return lines.length > 0 ? lines : [''];
    });
  });
}

function table({ header, rows, align }: Tokens.Table, width: number, theme: Theme): string[] {
  const cells = [header, ...rows].map((row) => row.map((cell) => inline(cell.tokens, theme)));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => textWidth(row[column] ?? ''))));
  const fits = widths.reduce((sum, each) => sum + each + 2, -2) <= width;
  return cells.flatMap((row, index) => {
    const line = fits
      ? row
          .map((cell, column) =>
            fit(cell, widths[column] ?? 0, { align: align[column] === 'right' ? 'right' : 'left' }),
          )
          .join('  ')
      : row.join(theme.muted(' · '));
    return wrap(index === 0 ? theme.bold(line) : line, width);
  });
}

function block(token: MarkedToken, width: number, theme: Theme): string[] {
  const bar = theme.muted('▌ ');
  switch (token.type) {
    case 'space':
      return [''];
    case 'heading':
      return wrap(theme.bold(theme.accent(inline(token.tokens, theme))), width);
    case 'code':
      return indented('  ', '  ', width, (inner) => wrap(theme.code(token.text), inner));
    case 'blockquote':
      return indented(bar, bar, width, (inner) => blocks(token.tokens, inner, theme));
    case 'list':
      return list(token, width, theme);
    case 'table':
      return table(token, width, theme);
    case 'hr':
      return [theme.muted('─'.repeat(width))];
    case 'paragraph':
    case 'text':
      return wrap(token.tokens ? inline(token.tokens, theme) : token.text, width);
    default:
      return wrap(token.raw.trimEnd(), width);
  }
}

function blocks(tokens: Token[], width: number, theme: Theme): string[] {
  const lines: string[] = [];
  for (const token of tokens as MarkedToken[]) {
    if (token.type !== 'space' || lines.at(-1)) lines.push(...block(token, width, theme));
    // Some blocks take the blank line after them as their own.
    if (token.raw.endsWith('\n\n') && lines.at(-1)) lines.push('');
  }
  return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}
