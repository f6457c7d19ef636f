import { type Binding, homePane, keyOfBinding } from '../binding.ts';
import type { Look } from '../list.ts';
import type { UiState } from '../state.ts';

export function lookOf(inputs: Omit<Look, 'key'> & { keymap: readonly Binding[]; ui: UiState }): Look {
  const { overview, marks, now, theme, keymap, ui } = inputs;
  const keysFor = (id: string): string => {
    const binding = keymap.find((each) => each.id === id);
    const home = binding && homePane(binding, ui.pane);
    // Another pane's key means something else here, so the label starts with the key of that pane: "3 then n".
    return `${home ? `${keysFor(home)} then ` : ''}${keyOfBinding(keymap, id)}`;
  };
  const key = (id: string, words: string): string =>
    keymap.some((each) => each.id === id) ? `${theme.bold(theme.accent(keysFor(id)))} ${words}` : '';
  return { overview, marks, now, theme, key };
}
