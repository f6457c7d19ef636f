import type { Action } from './keymap.ts';
import { PANES } from './lists.ts';
import type { PaneId } from './state.ts';

export function scopeTitle({ panes }: Action): string {
  return panes?.[0] ? PANES[panes[0]].title : '';
}

/** The actions that hold every word typed: the one of that name first, then those of the focused pane. */
export function paletteMatches(keymap: Action[], query: string, pane: PaneId): Action[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const text = (action: Action): string =>
    `${action.id} ${action.help} ${action.command ?? ''} ${scopeTitle(action)}`.toLowerCase();
  const name = words.join('-');
  const rank = ({ id, panes }: Action): number => {
    if (id === name) return 0;
    return (panes?.includes(pane) ? 1 : 3) + (name && id.startsWith(name) ? 0 : 1);
  };
  return keymap
    .filter((action) => !action.motion && words.every((word) => text(action).includes(word)))
    .sort((a, b) => rank(a) - rank(b));
}
