import type { Overview } from '../../app/overview/overview.ts';
import type { Marks } from '../../app/preferences/schema.ts';
import type { ActionId } from '../keymap.ts';
import type { Theme } from '../theme.ts';

/** What is needed to put anything into words. */
export interface Look {
  overview: Overview;
  marks: Marks;
  now: number;
  theme: Theme;
  /** The key for an action, painted. It is the user's own if they have chosen one. */
  key(action: ActionId): string;
}

export interface PaneColumn<Item> {
  title: string;
  width: number | 'fill';
  align?: 'right';
  /** The column is left out of panes that are narrower than this. */
  needs?: number;
  /** It is left out of panes that are this wide or wider. */
  under?: number;
  cell(item: Item, look: Look): string;
}

/** How one kind of item is listed. */
export interface Pane<Item> {
  title: string;
  columns: PaneColumn<Item>[];
  keyOf(item: Item): string;
  /** What the filter looks through. */
  textOf(item: Item): string;
  /** Set into the top border. */
  note(look: Look): string;
  /** A line above the rows. */
  lead?(look: Look, width: number): string | undefined;
  /** Which key fills the pane, then what it is for. The first line must do alone. */
  empty(look: Look): string[];
}
