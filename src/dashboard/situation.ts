import type { Overview } from '../app/overview/overview.ts';
import type { Turn } from '../chats/turn.ts';
import type { Lists } from './list.ts';
import type { PaneId, UiState } from './state.ts';
import type { Theme } from './text/theme.ts';

/** A jump from the selected item to a related one, such as from a request to the turn that it caused. */
export interface Link {
  label: string;
  pane: PaneId;
  key?: string;
  /** Picks the turn to show, when the link leads into a chat. */
  turn?(turn: Turn): boolean;
  /** Enter follows it from the list. Otherwise Enter opens the item. */
  onEnter?: boolean;
}

/** The data, and what the user has selected in it. */
export interface Selection {
  overview: Overview;
  ui: UiState;
  lists: Lists;
}

/** The demo's guide. Both are called on each change. */
export interface Tour {
  /** They go above the footer. A short screen drops the first. */
  lines(selection: Selection, theme: Theme): string[];
  /** The key of the focused list's row that the guide speaks of. It is given once, so the visitor can move away. */
  rowToSelect(selection: Selection): string | undefined;
}

/** All that a binding needs to decide its label, and whether it is enabled. */
export interface Situation extends Selection {
  readOnly: boolean;
  /** What `Detail.read` gave. */
  source: unknown;
  link: Link | undefined;
  /** A page hides the lists, so their keys are off. */
  covered: boolean;
}

/** Makes Enter follow the link. */
export function onEnter(link: Link | undefined): Link | undefined {
  return link && { ...link, onEnter: true };
}
