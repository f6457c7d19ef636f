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

/** What a note needs to show at least its arrows. */
const ARROW_COLUMNS = 2;

function titleOf(id: PaneId, width: number, { ui, lists, alone, look: { theme } }: PaneInputs): string {
  const numbered = numberedPanes(lists);
  const nameOf = (pane: PaneId): string => `${numbered.indexOf(pane) + 1 || '!'} ${listIn(lists, pane).spec.title}`;
  const name = id === ui.pane ? theme.bold(theme.accent(nameOf(id))) : nameOf(id);
  if (ui.filters[id]) return name + theme.warn(` /${safeLine(ui.filters[id])}`);
  if (!alone || !numbered.includes(id)) return name;
  // A pane that is alone on screen shows the others as tabs, if there is room for their names.
  const tabs = numbered.map((each) => (each === id ? name : theme.muted(nameOf(each)))).join('  ');
  return textWidth(tabs) + BORDER_COLUMNS + ARROW_COLUMNS <= width ? tabs : name;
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
  const title = titleOf(id, rect.width, inputs) + (needsCount ? muted(` (${count})`) : '');
  const room = rect.width - BORDER_COLUMNS - textWidth(title);
  const choices = [...notes, ''].map((note) => [note, arrows && muted(arrows)].filter(Boolean).join(' '));
  return { title, note: choices.find((note) => textWidth(note) <= room) ?? '' };
}
