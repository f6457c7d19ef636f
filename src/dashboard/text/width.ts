/** Measures, cuts and wraps text by terminal columns. Text may hold SGR codes, but no tabs or other controls. */

import stringWidth from 'string-width';
import { ESC, OpenStyles, SGR_CODE } from './sgr.ts';

/** Anything but Latin, Greek, Cyrillic, common punctuation and the dashboard's glyphs, which take one column each. */
const NOT_NARROW = /[^ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u22ff\u2500-\u25fc♥✓✗]/;

/** Node 20's segmenter copies its whole input for every grapheme, so long text is segmented a window at a time. */
const SEGMENT_WINDOW = 32;
/** Up to this length a text is measured whole, which is quicker than grapheme by grapheme. */
const SHORT_TEXT = 512;

const BETWEEN_ASCII = /(?<=[ -~])(?=[ -~])/;

let segmenter: Intl.Segmenter | undefined;

export interface FitOptions {
  align?: 'left' | 'right';
  ellipsis?: string;
}

export function withoutStyles(text: string): string {
  return text.includes(ESC) ? text.replace(SGR_CODE, '') : text;
}

/** The width of a text whose every character takes one column, on which all terminals agree. Otherwise undefined. */
export function narrowWidth(text: string): number | undefined {
  const plain = withoutStyles(text);
  return NOT_NARROW.test(plain) ? undefined : plain.length;
}

function* eachGrapheme(text: string): Generator<string> {
  for (let start = 0; start < text.length; ) {
    if (!NOT_NARROW.test(text.slice(start, start + 2))) {
      yield text.charAt(start++);
      continue;
    }
    segmenter ??= new Intl.Segmenter();
    const end = start + SEGMENT_WINDOW;
    const splitsPair = (text.codePointAt(end - 1) ?? 0) > 0xffff;
    const [window = ''] = text.slice(start, splitsPair ? end + 1 : end).split(BETWEEN_ASCII, 1);
    const found = Array.from(segmenter.segment(window), (part) => part.segment);
    // The window may have cut its last grapheme, so the next window starts with that one.
    if (start + window.length < text.length && found.length > 1) found.pop();
    for (const grapheme of found) {
      start += grapheme.length;
      yield grapheme;
    }
  }
}

/** The characters of unstyled text, as a reader counts them. */
export function graphemes(text: string): string[] {
  return [...eachGrapheme(text)];
}

export function textWidth(text: string): number {
  const plain = withoutStyles(text);
  if (!NOT_NARROW.test(plain)) return plain.length;
  if (plain.length <= SHORT_TEXT) return stringWidth(plain);
  let width = 0;
  for (const grapheme of eachGrapheme(plain)) width += stringWidth(grapheme);
  return width;
}

/** The longest prefix of unstyled text that fits, found without reading the rest. */
function startThatFits(plain: string, width: number): string {
  if (!NOT_NARROW.test(plain.slice(0, width + 1))) return plain.slice(0, width);
  let length = 0;
  let room = width;
  for (const grapheme of eachGrapheme(plain)) {
    room -= stringWidth(grapheme);
    if (room < 0) break;
    length += grapheme.length;
  }
  return plain.slice(0, length);
}

/** Keeps `length` code units of text, adds the ellipsis in the style of the cut, and closes that style. */
function cutStyled(text: string, length: number, ellipsis: string): string {
  const styles = new OpenStyles();
  let kept = '';
  let left = length;
  for (const [index, part] of text.split(SGR_CODE).entries()) {
    const isCode = index % 2 === 1;
    if (isCode) styles.apply(part);
    kept += isCode ? part : part.slice(0, left);
    if (!isCode) left -= part.length;
    if (left < 0) break;
  }
  return kept + ellipsis + styles.closing();
}

function truncate(text: string, width: number, ellipsis: string): string {
  const plain = withoutStyles(text);
  if (startThatFits(plain, width).length === plain.length) return text;
  const mark = textWidth(ellipsis) <= width ? ellipsis : '';
  return cutStyled(text, startThatFits(plain, width - textWidth(mark)).length, mark);
}

/** One line of text, cut or padded to exactly `width` columns. */
export function fit(text: string, width: number, options?: FitOptions): string {
  if (width <= 0) return '';
  // A long text is cut without being measured.
  let spare = text.length <= SHORT_TEXT ? width - textWidth(text) : -1;
  const shown = spare < 0 ? truncate(text, width, options?.ellipsis ?? '…') : text;
  if (spare < 0) spare = Math.max(0, width - textWidth(shown));
  return options?.align === 'right' ? ' '.repeat(spare) + shown : shown + ' '.repeat(spare);
}

/** Where each row of an unstyled line starts and ends. Spaces at a break belong to neither row. */
function breakRows(plain: string, width: number, indent: number): [start: number, end: number][] {
  const rows: [number, number][] = [];
  let start = 0;
  do {
    const room = rows.length === 0 ? width : width - indent;
    // Bounds the work for a row, while leaving room for graphemes of many code units.
    const ahead = plain.slice(start, start + room * 16 + SEGMENT_WINDOW);
    const fitting = startThatFits(ahead, room).length || (eachGrapheme(ahead).next().value ?? '').length;
    const isLast = start + fitting >= plain.length;
    const words = isLast ? '' : ahead.slice(0, ahead.lastIndexOf(' ', fitting) + 1).trimEnd();
    const toSlash = isLast ? 0 : ahead.lastIndexOf('/', fitting - 1) + 1;
    // A slash near the start, as in `https://`, would leave the row almost empty.
    const end = start + (words.length || (toSlash > fitting / 3 ? toSlash : fitting));
    rows.push([start, end]);
    for (start = end; plain[start] === ' '; ) start++;
  } while (start < plain.length);
  return rows;
}

function wrapLine(line: string, width: number, styles: OpenStyles): string[] {
  const plain = withoutStyles(line);
  const indent = Math.min(plain.search(/[^ ]|$/), Math.floor(width / 2));
  const codes = line.matchAll(SGR_CODE);
  let code = codes.next().value;
  let codeUnitsPassed = 0;

  /** Moves on to an offset in the unstyled line, and gives that offset in the styled one. */
  function advanceTo(offset: number): number {
    for (; code && code.index - codeUnitsPassed < offset; code = codes.next().value) {
      styles.apply(code[0]);
      codeUnitsPassed += code[0].length;
    }
    return offset + codeUnitsPassed;
  }

  const rows = breakRows(plain, width, indent).map(([start, end], index) => {
    const from = advanceTo(start);
    const opening = ' '.repeat(index === 0 ? 0 : indent) + styles.opening();
    return opening + line.slice(from, advanceTo(end)) + styles.closing();
  });
  advanceTo(Number.POSITIVE_INFINITY);
  return rows;
}

/**
 * Wraps at spaces. A word that is longer than a row breaks after a slash, or else anywhere. Continued rows repeat
 * their line's indentation, and every row opens and closes its own styles, so any slice of the rows can be shown.
 */
export function wrap(text: string, width: number): string[] {
  const styles = new OpenStyles();
  return text.split('\n').flatMap((line) => wrapLine(line, Math.max(1, width), styles));
}
