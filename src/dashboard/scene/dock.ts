import type { Binding } from '../binding.ts';
import { paletteMatches } from '../input/palette.ts';
import type { TextField } from '../input/text-field.ts';
import { isBoxed, type UiState } from '../state.ts';
import { safeLine, safeText } from '../text/format.ts';
import { wrap } from '../text/width.ts';
import { type FormLayout, formLayout } from './form-layout.ts';

const PALETTE_LINES = 14;

type Content =
  | { kind: 'form'; title: string; layout: FormLayout }
  /** `index` is the match that Enter would run, and `top` is the first one in view. */
  | { kind: 'palette'; query: TextField; matches: Binding[]; index: number; top: number }
  | { kind: 'confirmation'; lines: string[] }
  | { kind: 'notice'; wasDone: boolean; lines: string[] };

/** The dialog or notice in the box under the detail pane, and the lines that it needs. */
export type Dock = Content & { height: number };

export function dockOf(ui: UiState, keymap: readonly Binding[], width: number, room: number): Dock | undefined {
  const { dialog, notice } = ui;
  if (dialog?.kind === 'form') {
    const layout = formLayout(dialog, width, room);
    return { kind: 'form', title: safeLine(dialog.title), layout, height: layout.height };
  }
  if (dialog?.kind === 'palette') {
    const { field: query, index } = dialog;
    // A steady height keeps the input from jumping as the list narrows.
    const height = Math.min(room, PALETTE_LINES + 1);
    // The list scrolls a page at a time, so that an entry stays under the mouse when a click selects it.
    const top = index - (index % Math.max(1, height - 1));
    return { kind: 'palette', query, index, top, matches: paletteMatches(keymap, query.text, ui), height };
  }
  if (dialog?.kind === 'confirmation') {
    const lines = wrap(safeText(dialog.text), width).slice(0, room);
    return { kind: 'confirmation', lines, height: Math.min(room, lines.length + 1) };
  }
  if (!notice || !isBoxed(notice)) return undefined;
  const lines = wrap(safeText(notice.text), width).slice(0, room);
  return { kind: 'notice', wasDone: notice.tone === 'warned', lines, height: lines.length };
}
