import { type Lists, listIn } from '../list.ts';
import { FRESH_DETAIL, type UiState } from '../state.ts';

/**
 * Reconciles the state with the lists: stores the focused list's selection, and drops the scroll position and any
 * confirmation that belonged to an item which is gone.
 */
export function settled(ui: UiState, lists: Lists): UiState {
  const key = listIn(lists, ui.pane).selectedKey;
  const hasMoved = ui.selected[ui.pane] !== undefined && key !== ui.selected[ui.pane];
  const about = ui.dialog?.kind === 'confirmation' ? ui.dialog.about : undefined;
  const isOrphaned = about !== undefined && listIn(lists, about.pane).selectedKey !== about.key;
  return {
    ...ui,
    selected: { ...ui.selected, [ui.pane]: key },
    ...(hasMoved && ui.page === 'item' && FRESH_DETAIL),
    ...(isOrphaned && { dialog: undefined, notice: { text: 'It is gone, so nothing was done.', tone: 'info' } }),
  };
}
