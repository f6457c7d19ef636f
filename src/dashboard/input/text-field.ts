import { graphemes } from '../text/width.ts';
import type { Key } from './keys.ts';

export interface TextField {
  text: string;
  /** An offset into `text`, always between two graphemes. */
  cursor: number;
  /** What was last cut, for Ctrl-Y. */
  cut?: string;
  /** While an earlier entry is shown: how far back it is, and what was being typed. */
  recalled?: { back: number; draft: string };
}

export function fieldWith(text = ''): TextField {
  return { text, cursor: text.length };
}

/** More code units than any grapheme that people type. */
const NEARBY = 64;
/** Any character but white space and ASCII punctuation. */
const WORD = /[^\s!-/:-@[-^`{-~]/;

type Motion = (field: TextField) => number;

const charLeft: Motion = ({ text, cursor }) =>
  cursor - (graphemes(text.slice(Math.max(0, cursor - NEARBY), cursor)).at(-1)?.length ?? 0);
const charRight: Motion = ({ text, cursor }) =>
  cursor + (graphemes(text.slice(cursor, cursor + NEARBY))[0]?.length ?? 0);
const lineStart: Motion = ({ text, cursor }) => (cursor === 0 ? 0 : text.lastIndexOf('\n', cursor - 1) + 1);
const lineEnd: Motion = ({ text, cursor }) => (text.includes('\n', cursor) ? text.indexOf('\n', cursor) : text.length);

function overWord(step: 1 | -1, inWord: RegExp): Motion {
  return ({ text, cursor }) => {
    let at = cursor;
    const next = (): string => text.charAt(step < 0 ? at - 1 : at);
    while (next() !== '' && !inWord.test(next())) at += step;
    while (inWord.test(next())) at += step;
    return at;
  };
}

type Edit = (field: TextField, history: readonly string[]) => TextField;

const move =
  (motion: Motion): Edit =>
  (field): TextField => ({ ...field, cursor: motion(field) });

const erase =
  (motion: Motion, savesCut = true): Edit =>
  (field): TextField => {
    const from = Math.min(field.cursor, motion(field));
    const to = Math.max(field.cursor, motion(field));
    const cut = savesCut && from < to ? field.text.slice(from, to) : field.cut;
    return { ...field, text: field.text.slice(0, from) + field.text.slice(to), cursor: from, cut };
  };

function insert(field: TextField, added: string): TextField {
  const { text, cursor } = field;
  return { ...field, text: text.slice(0, cursor) + added + text.slice(cursor), cursor: cursor + added.length };
}

function recall(field: TextField, history: readonly string[], step: 1 | -1): TextField {
  const { back, draft } = field.recalled ?? { back: 0, draft: field.text };
  if (back + step < 0 || back + step > history.length) return field;
  if (back + step === 0) return { ...fieldWith(draft), cut: field.cut };
  return { ...fieldWith(history.at(-(back + step))), cut: field.cut, recalled: { back: back + step, draft } };
}

/** To the same column of the line above or below; past the first or last line, through the history. */
const vertical =
  (step: 1 | -1): Edit =>
  (field, history): TextField => {
    const beyond = step < 0 ? lineStart(field) - 1 : lineEnd(field) + 1;
    if (beyond < 0 || beyond > field.text.length) return recall(field, history, step < 0 ? 1 : -1);
    const column = graphemes(field.text.slice(lineStart(field), field.cursor)).length;
    const target = { ...field, cursor: beyond };
    const line = field.text.slice(lineStart(target), lineEnd(target));
    return { ...field, cursor: lineStart(target) + graphemes(line).slice(0, column).join('').length };
  };

/** Drives editing, the help page and the key reference. A row with no `edit` is handled by the form. */
export const FIELD_KEYS: { keys: string[]; help: string; edit?: Edit }[] = [
  { keys: ['left', 'ctrl+b'], help: 'Back a character', edit: move(charLeft) },
  { keys: ['right', 'ctrl+f'], help: 'Forward a character', edit: move(charRight) },
  { keys: ['alt+b', 'ctrl+left', 'alt+left'], help: 'Back a word', edit: move(overWord(-1, WORD)) },
  { keys: ['alt+f', 'ctrl+right', 'alt+right'], help: 'Forward a word', edit: move(overWord(1, WORD)) },
  { keys: ['ctrl+a', 'home'], help: 'Start of the line', edit: move(lineStart) },
  { keys: ['ctrl+e', 'end'], help: 'End of the line', edit: move(lineEnd) },
  { keys: ['up', 'ctrl+p'], help: 'The line above, or an earlier entry', edit: vertical(-1) },
  { keys: ['down', 'ctrl+n'], help: 'The line below, or a later entry', edit: vertical(1) },
  { keys: ['backspace', 'ctrl+h'], help: 'Delete the character before', edit: erase(charLeft, false) },
  { keys: ['delete', 'ctrl+d'], help: 'Delete the character under the cursor', edit: erase(charRight, false) },
  { keys: ['ctrl+w'], help: 'Cut back to a space', edit: erase(overWord(-1, /\S/)) },
  { keys: ['alt+backspace'], help: 'Cut the word before', edit: erase(overWord(-1, WORD)) },
  { keys: ['alt+d'], help: 'Cut the word after', edit: erase(overWord(1, WORD)) },
  { keys: ['ctrl+u'], help: 'Cut to the start of the line', edit: erase(lineStart) },
  { keys: ['ctrl+k'], help: 'Cut to the end of the line', edit: erase(lineEnd) },
  { keys: ['ctrl+y'], help: 'Put back what was cut', edit: (field) => insert(field, field.cut ?? '') },
  {
    keys: ['ctrl+j', 'alt+enter', 'shift+enter', 'ctrl+enter'],
    help: 'New line',
    edit: (field) => insert(field, '\n'),
  },
  { keys: ['ctrl+o'], help: 'Edit the text in $VISUAL or $EDITOR' },
];

export function edited(
  field: TextField,
  key: Key,
  { multiline = false, history = [] }: { multiline?: boolean; history?: readonly string[] } = {},
): TextField {
  if (key.text !== undefined)
    return insert(field, multiline ? key.text : key.text.replace(/\n+$/, '').replaceAll('\n', ' '));
  const result = FIELD_KEYS.find(({ keys }) => keys.includes(key.name))?.edit?.(field, history) ?? field;
  return multiline || !result.text.includes('\n') ? result : field;
}
