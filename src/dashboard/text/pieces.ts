import { isTableRule } from './markdown-table.ts';

/** Long text is laid out in pieces. A piece ends at the first Markdown block boundary after this many characters. */
export const PIECE_CHARS = 3000;
/** Without a boundary it ends here, except in a table, whose column widths depend on all of its rows. */
const MOST_CHARS = 30_000;

const OPENING_FENCE = /^( {0,3}(?:(?:[-+*]|\d{1,9}[.)]) )?)(`{3,}(?=[^`]*$)|~{3,})/;
const CLOSING_FENCE = /^( *)(`{3,}|~{3,})\s*$/;
/** A line that may belong to the list item or the quote above it, or a blank one. */
const CONTINUES = /^(?:[\s>]|$)/;

export interface Piece {
  text: string;
  /** The code fence that is open where the piece starts. */
  fence: string;
  /** It ends in a blank line between two blocks. */
  gap: boolean;
}

interface Fence {
  marks: string;
  language: string;
  indent: number;
}

/** The first of the words after a fence's marks. */
export function languageOf(info: string): string {
  return /^[\w+#-]*/.exec(info.trim())?.[0] ?? '';
}

function fenceAfter(line: string, open: Fence | undefined): Fence | undefined {
  if (!line.includes('```') && !line.includes('~~~')) return open;
  const [, lead = '', marks] = (open ? CLOSING_FENCE : OPENING_FENCE).exec(line) ?? [];
  if (!marks) return open;
  if (!open) return { marks, indent: lead.length, language: languageOf(line.slice(lead.length + marks.length)) };
  return marks.startsWith(open.marks) && lead.length < open.indent + 4 ? undefined : open;
}

/** Where to cut a line that is too long for a piece: after a space if there is one, and never inside a character. */
export function cutInLine(text: string, start: number): number {
  const limit = start + PIECE_CHARS;
  const space = text.slice(start, limit).lastIndexOf(' ');
  if (space > 0) return start + space + 1;
  return (text.codePointAt(limit - 1) ?? 0) > 0xffff ? limit + 1 : limit;
}

/** Cuts a long text into pieces that can each be laid out alone, and look as they would have in the whole. */
export function piecesOf(text: string): Piece[] {
  if (text.length <= PIECE_CHARS) return text ? [{ text, fence: '', gap: false }] : [];
  const pieces: Piece[] = [];
  let start = 0;
  let at = 0;
  let inTable = false;
  let wasBlank = false;
  let open: Fence | undefined;
  let fence = '';
  const cut = (end: number, next: number): void => {
    pieces.push({ text: text.slice(start, end), fence, gap: wasBlank && !open });
    start = next;
    fence = open ? open.marks + open.language : '';
  };
  for (const line of text.split('\n')) {
    inTable = !open && line.includes('|') && (inTable || isTableRule(line.trimEnd()));
    const isBoundary = open ? open.indent === 0 && fenceAfter(line, open) !== undefined : !CONTINUES.test(line);
    if (!inTable && at - start > (isBoundary ? PIECE_CHARS : MOST_CHARS)) cut(at - 1, at);
    open = fenceAfter(line, open);
    wasBlank = false;
    at += line.length + 1;
    while (line.length > MOST_CHARS && at - 1 - start > PIECE_CHARS + 1)
      cut(cutInLine(text, start), cutInLine(text, start));
    wasBlank = line.trim() === '';
  }
  wasBlank = false;
  if (start < text.length) cut(text.length, text.length);
  return pieces;
}
