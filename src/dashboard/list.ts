import type { Overview } from '../app/overview/overview.ts';
import type { Marks, Preferences } from '../app/preferences/schema.ts';
import { searchPattern } from '../base/search-pattern.ts';
import { sameItems } from './memo.ts';
import type { PaneId, UiState } from './state.ts';
import type { Column } from './text/cells.ts';
import type { Theme } from './text/theme.ts';

/** What the code that formats a row or a page needs, besides the item itself. */
export interface Look {
  overview: Overview;
  marks: Marks;
  now: number;
  theme: Theme;
  /** The key of the item whose page is on screen. */
  shown?: string;
  /** A binding's styled key, followed by `words`. It is empty if the dashboard does not offer that binding. */
  key(binding: string, words: string): string;
}

export interface PaneColumn<Item> extends Column {
  /** The column is left out of panes that are narrower than this. */
  minWidth?: number;
  /** It is shown only in panes that are narrower than this. */
  belowWidth?: number;
  cell(item: Item, look: Look): string;
}

export interface ListInputs {
  overview: Overview;
  ui: UiState;
  marks: Marks;
  sort: Preferences['sort'];
  now: number;
}

/** How one kind of item is listed. */
export interface PaneList<Item = unknown> {
  id: PaneId;
  title: string;
  /** Its columns are figures to compare, and are drawn as a table. */
  table?: true;
  /** It has no number key, and replaces the numbered panes while it is open. The header counts its items. */
  aside?: true;
  /** Set if the filter also searches the items' contents. It is the placeholder of the filter's field. */
  searches?: string;
  /** `gather` is called again only when one of these has changed. */
  dependsOn(inputs: ListInputs): unknown[];
  gather(inputs: ListInputs): readonly Item[];
  /** The full count, for a list whose items may not all be loaded yet. */
  total?(overview: Overview): number;
  /** A minor item does not count towards the pane's height unless the pane is focused. */
  isMinor?(item: Item): boolean;
  /** Whether the item's page should get the full width of a narrow screen. */
  needsWidth?(item: Item): boolean;
  columns: PaneColumn<Item>[];
  keyOf(item: Item): string;
  /** What the filter looks through. */
  textOf(item: Item): string;
  /** Alternative notes for the top border, longest first. The first that fits is shown. */
  notes(look: Look): string[];
  /** Draws a line above the rows, if there is one now. */
  lead?(look: Look): ((width: number) => string) | undefined;
  /** Shown when there are no items: the first line in the pane, and the rest in the detail. */
  empty(look: Look): string[];
}

/** A pane's items as they are now. */
export interface List<Item = unknown> {
  spec: PaneList<Item>;
  /** Before the filter. */
  all: readonly Item[];
  items: readonly Item[];
  index: number;
  selected: Item | undefined;
  selectedKey: string | undefined;
  /** The cache key of `all`: the last result of `dependsOn`. */
  sources: readonly unknown[];
  filter: string;
  /** For each of `all`, whether its own text matches the filter. Cached, as search hits arrive in many updates. */
  named: boolean[];
  /** The search hits that `items` was filtered with. */
  found: UiState['found'] | undefined;
}

export type Lists = ReadonlyMap<PaneId, List>;

export function listIn<Item = unknown>(lists: Lists, pane: PaneList<Item> | PaneId): List<Item> {
  return lists.get(typeof pane === 'string' ? pane : pane.id) as List<Item>;
}

export function selectedIn<Item>({ lists }: { lists: Lists }, pane: PaneList<Item>): Item | undefined {
  return listIn(lists, pane).selected;
}

export function numberedPanes(lists: Lists): PaneId[] {
  return [...lists.values()].flatMap(({ spec }) => (spec.aside ? [] : spec.id));
}

/** Clamps an index to an array. It is 0 for an empty one. */
export function nearestIndex(items: readonly unknown[], index: number): number {
  return Math.max(0, Math.min(items.length - 1, index));
}

function namedBy(filter: string, spec: PaneList, all: readonly unknown[]): boolean[] {
  if (!filter) return [];
  const pattern = searchPattern(filter);
  return all.map((item) => pattern.test(spec.textOf(item)));
}

function listOf(spec: PaneList, inputs: ListInputs, before: List | undefined): List {
  const { ui } = inputs;
  const sources = spec.dependsOn(inputs);
  const all = before && sameItems(before.sources, sources) ? before.all : spec.gather(inputs);
  const filter = ui.filters[spec.id]?.trim() ?? '';
  const found = spec.searches ? ui.found : undefined;
  const same = before?.all === all && before.filter === filter ? before : undefined;
  const named = same?.named ?? namedBy(filter, spec, all);
  let items = all;
  if (same && same.found === found) items = same.items;
  else if (filter) items = all.filter((item, at) => named[at] || (found?.size && found.has(spec.keyOf(item))));
  const wanted = ui.selected[spec.id];
  const at = wanted === undefined ? 0 : items.findIndex((item) => spec.keyOf(item) === wanted);
  // When the selected item is gone, the one that took its row is selected.
  const index = at >= 0 ? at : nearestIndex(items, before?.index ?? 0);
  const selected = items[index];
  const selectedKey = selected === undefined ? undefined : spec.keyOf(selected);
  return { spec, all, items, index, selected, selectedKey, sources, filter, named, found };
}

export function listsOf(panes: readonly { list: PaneList }[], inputs: ListInputs, previous?: Lists): Lists {
  return new Map(panes.map(({ list }) => [list.id, listOf(list, inputs, previous?.get(list.id))]));
}
