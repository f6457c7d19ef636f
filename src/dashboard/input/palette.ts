import type { Binding } from '../binding.ts';
import type { Place } from '../state.ts';

/** The bindings that match every word typed. An exact id comes first, then the focused pane's bindings. */
export function paletteMatches<Target>(
  keymap: readonly Binding<Target>[],
  query: string,
  { pane, page }: Place,
): Binding<Target>[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const text = (binding: Binding): string =>
    `${binding.id} ${binding.help} ${binding.command ?? ''} ${binding.scope ?? ''}`.toLowerCase();
  const name = words.join('-');
  const rank = ({ id, panes }: Binding): number => {
    if (id === name) return 0;
    return (panes?.includes(pane) ? 1 : 3) + (name && id.startsWith(name) ? 0 : 1);
  };
  return keymap
    .filter(
      (binding) =>
        !binding.motion && (binding.page ?? page) === page && words.every((word) => text(binding).includes(word)),
    )
    .sort((a, b) => rank(a) - rank(b));
}
