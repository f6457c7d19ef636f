import { type Binding, belongsIn } from '../binding.ts';
import { keyLabel } from '../input/keys.ts';
import type { Look } from '../list.ts';
import type { UiState } from '../state.ts';
import { safeLine } from '../text/format.ts';

export function lookOf(inputs: Omit<Look, 'key'> & { keymap: readonly Binding[]; ui: UiState }): Look {
  const { overview, marks, now, theme, keymap, ui } = inputs;
  const keysFor = (id: string): string => {
    const binding = keymap.find((each) => each.id === id);
    const home = binding && !belongsIn(binding, ui.pane) && binding.panes?.[0];
    // A key of another pane means something else here, so the key that leads there comes first.
    return `${home ? `${keysFor(home)} ` : ''}${keyLabel(binding?.keys[0] ?? ':')}`;
  };
  return { overview, marks, now, theme, key: (id): string => theme.bold(theme.accent(safeLine(keysFor(id)))) };
}
