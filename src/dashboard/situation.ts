import type { Overview } from '../app/overview/overview.ts';
import type { Turn } from '../chats/turn.ts';
import type { Lists } from './list.ts';
import type { PaneId, UiState } from './state.ts';
import type { Theme } from './text/theme.ts';

/** Where the selected thing leads: to its cause, or to what it caused. */
export interface Link {
  label: string;
  pane: PaneId;
  key?: string;
  /** Picks the turn to show, when the link leads into a chat. */
  turn?(turn: Turn): boolean;
  /** Enter follows it from the list. Otherwise Enter opens the item. */
  onEnter?: boolean;
}

/** What the person has chosen to look at. */
export interface Selection {
  overview: Overview;
  ui: UiState;
  lists: Lists;
}

/** The demo's guide. It is told of each change, and gives the lines that stand above the footer, the vital one last. */
export type Tour = (selection: Selection, theme: Theme) => string[];

/** What decides which keys work. */
export interface Situation extends Selection {
  readOnly: boolean;
  /** What `Detail.read` gave. */
  source: unknown;
  link: Link | undefined;
  /** A page hides the lists, so their keys are off. */
  covered: boolean;
}

export function onEnter(link: Link | undefined): Link | undefined {
  return link && { ...link, onEnter: true };
}
