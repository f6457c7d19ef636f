import { withCommas } from '../../base/text.ts';
import type { Look } from '../list.ts';
import { type Lists, listIn, numberedPanes } from '../list.ts';
import type { PaneId, UiState } from '../state.ts';
import { safeLine } from '../text/format.ts';
import { textWidth, withoutStyles } from '../text/width.ts';
import { FOLDED_HEIGHT, type Rect } from './layout.ts';

/** What all the panes of a frame are drawn from. */
export interface PaneInputs {
  ui: UiState;
  lists: Lists;
  look: Look;
  /** Only one pane is on screen. */
  alone: boolean;
}

/** The corners, and the rules and spaces around a title and a note. */
const BORDER_COLUMNS = 9;

function titleOf(id: PaneId, { ui, lists, alone, look: { theme } }: PaneInputs): string {
  const numbered = numberedPanes(lists);
  const number = numbered.indexOf(id) + 1;
  const title = `${number || '!'} ${listIn(lists, id).spec.title}`;
  const name = id === ui.pane ? theme.bold(theme.accent(title)) : title;
  // A pane that is alone on screen shows the others' numbers as tabs.
  const tabs = numbered.map((each, index) => (each === id ? name : theme.muted(String(index + 1)))).join(' ');
  const filter = ui.filters[id] ? theme.warn(` /${safeLine(ui.filters[id])}`) : '';
  return (alone && number > 0 ? tabs : name) + filter;
}

/** The title and note in a pane's top border. `arrows` point to the rows that are out of view. */
export function borderWords(
  id: PaneId,
  rect: Rect,
  inputs: PaneInputs,
  arrows: string,
): { title: string; note: string } {
  const { ui, lists, look } = inputs;
  const { muted } = look.theme;
  const { spec, items, all } = listIn(lists, id);
  const count = withCommas(items.length);
  const matches = `${count} of ${withCommas(all.length)}${spec.searches && ui.searching ? '…' : ''}`;
  const notes = ui.filters[id] ? [muted(matches)] : spec.notes(look);
  // Folded, a pane says at least how much it holds.
  const needsCount = rect.height === FOLDED_HEIGHT && items.length > 0 && withoutStyles(notes[0] ?? '') !== count;
  const title = titleOf(id, inputs) + (needsCount ? muted(` (${count})`) : '');
  const room = rect.width - BORDER_COLUMNS - textWidth(title);
  const choices = [...notes, ''].map((note) => [note, arrows && muted(arrows)].filter(Boolean).join(' '));
  return { title, note: choices.find((note) => textWidth(note) <= room) ?? '' };
}
