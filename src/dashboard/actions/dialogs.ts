import type { ActionId } from '../keymap.ts';
import type { Form, FormField } from '../state.ts';
import type { Store } from '../store/store.ts';
import { fieldWith } from '../text-field.ts';

export type Handlers = Partial<Record<ActionId, (store: Store) => void>>;

export function textField(placeholder: string, label = ''): FormField {
  return { label, placeholder, value: fieldWith(), multiline: true };
}

export function lineField(placeholder: string, label = ''): FormField {
  return { label, placeholder, value: fieldWith() };
}

export function openForm(store: Store, form: Omit<Form, 'kind' | 'active'>): void {
  const { page } = store.ui;
  store.update({
    dialog: { ...form, kind: 'form', active: 0 },
    ...(page === 'help' && { page: 'item', focus: 'list' }),
  });
}

/** Asks about the selected item. `agree` must name its target itself, and not look at the selection again. */
export function askAboutSelected(store: Store, text: string, agree: () => Promise<string>): void {
  const { pane } = store.ui;
  const key = store.scene.lists[pane].selectedKey;
  store.update({ dialog: { kind: 'question', text, agree, about: key === undefined ? undefined : { pane, key } } });
}

export function ask(store: Store, text: string, agree: () => Promise<string>): void {
  store.update({ dialog: { kind: 'question', text, agree } });
}
