import type { Preferences } from '../app/preferences/schema.ts';
import { keyLabel } from './input/keys.ts';
import { memoFor } from './memo.ts';
import type { Situation } from './situation.ts';
import type { PaneId } from './state.ts';
import { safeLine } from './text/format.ts';

/** A label or a reason, or false for none. */
export type Words = string | false;

/** A key and its action. `Target` is the store; code that only displays bindings omits it, to avoid an import cycle. */
interface BindingRow<Target> {
  keys: readonly string[];
  /** Other panes in which it works, beside the one that declares it. */
  alsoIn?: readonly PaneId[];
  /** A full page on which it works too. */
  alsoOn?: string;
  /** It works in every pane, although one pane declares it. */
  anywhere?: true;
  help: string;
  /** Its label in the footer. Without one, it is not shown there. */
  label?: string | ((situation: Situation) => Words);
  /** The equivalent command line. */
  command?: string;
  /** It changes something, and so is off in a read-only dashboard. */
  writes?: true;
  /** Only moves the cursor, and so is left out of the command list. */
  motion?: true;
  /** Returns the reason if it is disabled now. */
  unless?(situation: Situation): Words;
  run(store: Target): void;
}

/** By id, which is what `keys` in dashboard.json overrides. */
export type BindingTable<Target = never> = Record<string, BindingRow<Target>>;

export interface Binding<Target = never> extends BindingRow<Target> {
  id: string;
  /** The panes that it belongs to. */
  panes?: readonly PaneId[];
  /** The full page that it belongs to. With no pane and no page, it works anywhere. */
  page?: string;
  /** The title of its first pane, or of its page. */
  scope?: string;
}

function scopesOverlap(a: Binding, b: Binding): boolean {
  if (!a.scope || !b.scope) return true;
  return a.panes ? a.panes.some((pane) => b.panes?.includes(pane)) : a.page === b.page;
}

/** The bindings, with the user's keys in place of their own. */
export function keymapWith<Target>(
  bindings: readonly Binding<Target>[],
  overrides: Preferences['keys'],
): readonly Binding<Target>[] {
  if (Object.keys(overrides).length === 0) return bindings;
  const chosen = (id: string): string[] | undefined =>
    Object.hasOwn(overrides, id) ? [overrides[id] ?? []].flat() : undefined;
  // A key that the user has given to one binding is taken from any other that is active in the same place.
  const taken = (binding: Binding, key: string): boolean =>
    bindings.some((other) => chosen(other.id)?.includes(key) && scopesOverlap(binding, other));
  return bindings.map((binding) => ({
    ...binding,
    keys: chosen(binding.id) ?? binding.keys.filter((key) => !taken(binding, key)),
  }));
}

export function belongsIn({ panes, page }: Binding, pane: PaneId): boolean {
  return panes?.includes(pane) ?? page === undefined;
}

/** The pane to switch to for a binding that does not work in `current`. */
export function homePane(binding: Binding, current: PaneId): PaneId | undefined {
  return belongsIn(binding, current) ? undefined : binding.panes?.[0];
}

/** The bindings of the focused pane and the open page. The page's come first, and so win a shared key. */
export function activeBindings<Target>(
  keymap: readonly Binding<Target>[],
  { ui, covered }: Situation,
): readonly Binding<Target>[] {
  return memoFor(keymap, [ui.page, ui.pane, covered], () => [
    ...keymap.filter(({ page, alsoOn }) => (page ?? alsoOn) === ui.page),
    ...keymap.filter((binding) => (covered ? !binding.scope : belongsIn(binding, ui.pane))),
  ]);
}

export function disabledReason(binding: Binding, situation: Situation): string | undefined {
  if (binding.writes && situation.readOnly) return 'This dashboard is read-only.';
  return binding.unless?.(situation) || undefined;
}

/** The key to name in a message. An action that has been left without one is reached through the command list. */
export function keyOfBinding(keymap: readonly Binding[], id: string): string {
  const firstKey = (wanted: string): string | undefined => keymap.find((binding) => binding.id === wanted)?.keys[0];
  return safeLine(keyLabel(firstKey(id) ?? firstKey('palette') ?? ':'));
}
