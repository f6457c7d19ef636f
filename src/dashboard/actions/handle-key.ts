import { LIMITS } from '../../base/limits.ts';
import { firstChars } from '../../base/text.ts';
import { activeBindings, type Binding, disabledReason, homePane, keyOfBinding } from '../binding.ts';
import type { Key } from '../input/keys.ts';
import { paletteMatches } from '../input/palette.ts';
import { edited, fieldWith } from '../input/text-field.ts';
import { nearestIndex } from '../list.ts';
import { type Confirmation, type Dialog, isBoxed } from '../state.ts';
import type { Store } from '../store/store.ts';
import { formKey } from './form-keys.ts';
import { focusPane, setFilter } from './navigation.ts';
import { moveSelection } from './scrolling.ts';

const STEPS: Record<string, number> = {
  down: 1,
  'ctrl+n': 1,
  tab: 1,
  up: -1,
  'ctrl+p': -1,
  'shift+tab': -1,
  pagedown: 10,
  pageup: -10,
};

function runBinding(store: Store, binding: Binding<Store>): void {
  const reason = disabledReason(binding, store.scene);
  if (reason) store.tell(reason, 'info');
  else binding.run(store);
}

function confirmationKey(store: Store, confirmation: Confirmation, { name }: Key): void {
  if (!['y', 'Y', 'n', 'N', 'escape', 'q'].includes(name)) return;
  store.update({ dialog: undefined });
  if (name.toLowerCase() === 'y') store.perform(confirmation.agree);
}

function filterKey(store: Store, dialog: Extract<Dialog, { kind: 'filter' }>, key: Key): void {
  const step = STEPS[key.name];
  if (step) moveSelection(store, step);
  else if (key.name === 'enter' || key.name === 'escape') {
    store.update({ dialog: undefined });
    if (key.name === 'escape') setFilter(store, '');
  } else {
    const typed = edited(dialog.field, key);
    const field =
      typed.text.length > LIMITS.searchChars ? fieldWith(firstChars(typed.text, LIMITS.searchChars)) : typed;
    store.update({ dialog: { ...dialog, field } });
    setFilter(store, field.text);
  }
}

function runFromPalette(store: Store, binding: Binding<Store>): void {
  store.update({ dialog: undefined });
  const home = homePane(binding, store.ui.pane);
  if (home) focusPane(store, home);
  // Such a binding would change the selected item of a pane that the user has not seen yet.
  if (home && binding.writes && binding.unless)
    store.tell(`Choose one, then press ${keyOfBinding(store.keymap, binding.id)}`, 'info');
  else runBinding(store, binding);
}

function paletteKey(store: Store, dialog: Extract<Dialog, { kind: 'palette' }>, key: Key): void {
  const matches = paletteMatches(store.keymap, dialog.field.text, store.ui);
  const step = STEPS[key.name];
  const chosen = matches[dialog.index];
  if (step) store.update({ dialog: { ...dialog, index: nearestIndex(matches, dialog.index + step) } });
  else if (key.name === 'escape') store.update({ dialog: undefined });
  else if (key.name !== 'enter') store.update({ dialog: { ...dialog, field: edited(dialog.field, key), index: 0 } });
  else if (chosen) runFromPalette(store, chosen);
}

/** Needs you borrows keys from several panes. If two of those share one, it goes to whichever suits the entry. */
function bindingFor({ allBindings, scene }: Store, key: Key): Binding<Store> | undefined {
  const [first, second] = activeBindings(allBindings, scene).filter(({ keys }) => keys.includes(key.name));
  return first?.alsoIn && second?.alsoIn && first.unless?.(scene) ? second : first;
}

export function handleKey(store: Store, key: Key): void {
  const { dialog, notice } = store.ui;
  if (key.name === 'ctrl+c') store.screen.quit();
  else if (dialog?.kind === 'form') formKey(store, dialog, key);
  else if (dialog?.kind === 'confirmation') confirmationKey(store, dialog, key);
  else if (dialog?.kind === 'filter') filterKey(store, dialog, key);
  else if (dialog?.kind === 'palette') paletteKey(store, dialog, key);
  else {
    if (notice) store.update({ notice: undefined });
    if (isBoxed(notice) && key.name === 'escape') return;
    const binding = bindingFor(store, key);
    if (binding) runBinding(store, binding);
    else if (key.name === 'paste') store.tell('Nothing was pasted: open a form first.', 'info');
  }
}
