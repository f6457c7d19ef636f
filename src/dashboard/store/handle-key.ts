import { LIMITS } from '../../base/limits.ts';
import { firstChars } from '../../base/text.ts';
import { CONCERN_ACTIONS } from '../actions/concerns.ts';
import { focusPane, moveSelection, NAVIGATION_ACTIONS, setFilter } from '../actions/navigation.ts';
import { SERVICE_ACTIONS } from '../actions/services.ts';
import { SESSION_ACTIONS } from '../actions/sessions.ts';
import { SUBAGENT_ACTIONS } from '../actions/subagents.ts';
import { VIEW_ACTIONS } from '../actions/view.ts';
import { type Action, type ActionId, belongsIn, keyLabel, obstacle } from '../keymap.ts';
import type { Key } from '../keys.ts';
import { paletteMatches } from '../palette.ts';
import type { Dialog, Question } from '../state.ts';
import { edited, fieldWith } from '../text-field.ts';
import { formKey } from './form-keys.ts';
import type { Store } from './store.ts';

const HANDLERS: Record<ActionId, (store: Store) => void> = {
  ...NAVIGATION_ACTIONS,
  ...VIEW_ACTIONS,
  ...SESSION_ACTIONS,
  ...SUBAGENT_ACTIONS,
  ...SERVICE_ACTIONS,
  ...CONCERN_ACTIONS,
};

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

function take(store: Store, action: Action): void {
  const reason = obstacle(action, store.scene);
  if (reason) store.tell(reason, 'info');
  else HANDLERS[action.id](store);
}

function questionKey(store: Store, question: Question, { name }: Key): void {
  if (!['y', 'Y', 'n', 'N', 'escape', 'q'].includes(name)) return;
  store.update({ dialog: undefined });
  if (name.toLowerCase() === 'y') store.perform(question.agree);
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

function paletteKey(store: Store, dialog: Extract<Dialog, { kind: 'palette' }>, key: Key): void {
  const matches = paletteMatches(store.remembered.keymap, dialog.field.text, store.ui.pane);
  const [step, action] = [STEPS[key.name], matches[dialog.index]];
  if (step)
    store.update({ dialog: { ...dialog, index: Math.max(0, Math.min(matches.length - 1, dialog.index + step)) } });
  else if (key.name === 'escape') store.update({ dialog: undefined });
  else if (key.name !== 'enter') store.update({ dialog: { ...dialog, field: edited(dialog.field, key), index: 0 } });
  else if (action) {
    store.update({ dialog: undefined });
    const home = !belongsIn(action, store.ui.pane) && action.panes?.[0];
    if (home) focusPane(store, home);
    // The item that it would change has not been on screen yet.
    if (home && action.writes && action.unless)
      store.tell(`Choose one, then press ${keyLabel(action.keys[0] ?? ':')}`, 'info');
    else take(store, action);
  }
}

export function handleKey(store: Store, key: Key): void {
  // A key acts on what is true now: the question that it answers may have just lost its subject.
  const asked = store.ui.dialog;
  void store.scene;
  const { dialog, notice, pane, page } = store.ui;
  if (key.name === 'ctrl+c') store.screen.quit();
  else if (asked && !dialog) store.update();
  else if (dialog?.kind === 'form') formKey(store, dialog, key);
  else if (dialog?.kind === 'question') questionKey(store, dialog, key);
  else if (dialog?.kind === 'filter') filterKey(store, dialog, key);
  else if (dialog?.kind === 'palette') paletteKey(store, dialog, key);
  else {
    if (notice) store.update({ notice: undefined });
    if (notice?.tone === 'refused' && key.name === 'escape') return;
    // Behind the help page the lists cannot be seen, so their keys are off.
    const works = (action: Action): boolean => (page === 'help' ? !action.panes : belongsIn(action, pane));
    const action = store.remembered.keymap.find((each) => each.keys.includes(key.name) && works(each));
    if (action) take(store, action);
    else if (key.name === 'paste') store.tell('Nothing was pasted: open a form first.', 'info');
  }
}
