import type { Overview } from '../app/overview/overview.ts';
import type { Context } from '../base/context.ts';
import type { Binding, BindingTable } from './binding.ts';
import type { PaneList } from './list.ts';
import type { Page, PageLook } from './pages/page.ts';
import type { Link, Selection } from './situation.ts';
import type { Place } from './state.ts';

export interface Reading {
  context: Context;
  /** The result of the previous `read`, which may have been another page's. */
  previous: unknown;
  /** True until the user scrolls the page. */
  following: boolean;
  /** Call it when a background read has finished. */
  redraw(): void;
}

/** What fills the detail pane. */
export interface Detail<Source = unknown> {
  /** Reads what the page needs beyond the overview. The store calls it on each change, so it reuses what it can. */
  read?(selection: Selection, reading: Reading): Source | undefined;
  /** Must be pure. If it returns undefined, the list's `empty` text is shown. */
  page(selection: Selection, look: PageLook, source: Source | undefined): Page | undefined;
}

/** The definition of a pane. `Target` is the store; code that only draws omits it, to avoid an import cycle. */
export interface Pane<Target = never> {
  list: PaneList;
  detail: Detail;
  bindings: BindingTable<Target>;
  /** The command that prints the same list. */
  command?: string;
  /** Where the selected item leads. `inView` holds the keys of its page's blocks that are on screen. */
  link?(selection: Selection, source: unknown, inView: string[]): Link | undefined;
  textToCopy?(store: Target): string | undefined;
  /** A frame with the selected item's page in it has been drawn. */
  onShown?(store: Target): void;
  /** A key has moved the selection by so many rows; 0 for a jump to an end. */
  onMoved?(store: Target, by: number): void;
  onFiltered?(store: Target): void;
  /** A link has led here, and its item is selected. */
  onArrived?(store: Target, link: Link): void;
  /** Files have changed. It is called whichever pane has the focus. */
  onOverview?(store: Target, before: Overview, after: Overview): void;
}

/** A page that is independent of the selected item, such as the help. `togglePage` opens it, and Esc closes it. */
export interface FullPage<Target = never> {
  id: string;
  title: string;
  detail: Detail;
  /** It takes the whole screen, and the panes' keys are off. */
  covers?: true;
  /** These work while it is open, ahead of any others. */
  bindings?: BindingTable<Target>;
}

export interface Parts<Target = never> {
  panes: readonly Pane<Target>[];
  pages: readonly FullPage<Target>[];
  bindings: readonly Binding<Target>[];
}

export function focusedPane<Target>({ panes }: Parts<Target>, { pane }: Place): Pane<Target> {
  return panes.find(({ list }) => list.id === pane) as Pane<Target>;
}

export function openPage<Target>({ pages }: Parts<Target>, { page }: Place): FullPage<Target> | undefined {
  return pages.find(({ id }) => id === page);
}

export function detailOf(parts: Parts, place: Place): Detail {
  return (openPage(parts, place) ?? focusedPane(parts, place)).detail;
}
