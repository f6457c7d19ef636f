import type { Form } from './input/form.ts';
import type { TextField } from './input/text-field.ts';
import type { Anchor } from './pages/viewport.ts';

/** The `id` of a pane's list. */
export type PaneId = string;

/** Where the person is looking. Esc returns to earlier places. */
export interface Place {
  pane: PaneId;
  /** Whether the movement keys go to the list or scroll the detail. */
  focus: 'list' | 'detail';
  /** What the detail pane shows: 'item', another view of the item such as 'context', or the id of a `FullPage`. */
  page: string;
  /** The key of each pane's selected item. A selection follows its item, wherever that moves in the list. */
  selected: Partial<Record<PaneId, string>>;
  scroll: Anchor | undefined;
  /** The block, such as a turn, that following and copying act on. */
  marked: string | undefined;
}

export interface Confirmation {
  kind: 'confirmation';
  text: string;
  /** The item that was asked about. If it leaves its list, the confirmation goes with it. */
  about?: { pane: PaneId; key: string };
  agree(): Promise<string | undefined>;
}

export type Dialog =
  Form | Confirmation | { kind: 'filter'; field: TextField } | { kind: 'palette'; field: TextField; index: number };

export interface Notice {
  text: string;
  /** `warned` is for something that was done, but needs the person's attention. */
  tone: 'done' | 'info' | 'warned' | 'refused';
}

/** These notices are shown in a box, which has room for a hint, until the next key. The others go in the footer. */
export function isBoxed(notice: Notice | undefined): boolean {
  return notice?.tone === 'refused' || notice?.tone === 'warned';
}

export interface UiState extends Place {
  zoom: boolean;
  /** Counters that cycle through the usage page's groupings and time spans. */
  usage: { by: number; span: number };
  filters: Partial<Record<PaneId, string>>;
  /** The first row in view of each list that the wheel has scrolled while it was not focused. */
  listTops: Partial<Record<PaneId, number>>;
  /** The keys of the items in which a search has found the filter's text. */
  found: ReadonlySet<string>;
  searching: boolean;
  dialog: Dialog | undefined;
  notice: Notice | undefined;
  /** The places that links were followed from, for Esc to return to. */
  trail: Place[];
  /** Where Esc returns to from a `FullPage`. */
  underPage: Place | undefined;
}

export const FIRST_STATE: UiState = {
  pane: 'sessions',
  focus: 'list',
  page: 'item',
  selected: {},
  scroll: undefined,
  marked: undefined,
  zoom: false,
  usage: { by: 0, span: 0 },
  filters: {},
  listTops: {},
  found: new Set(),
  searching: false,
  dialog: undefined,
  notice: undefined,
  trail: [],
  underPage: undefined,
};

/** The detail pane as it is for a newly selected item. */
export const FRESH_DETAIL = { page: 'item', scroll: undefined, marked: undefined } as const;

export function placeOf({ pane, focus, page, selected, scroll, marked }: UiState): Place {
  return { pane, focus, page, selected, scroll, marked };
}
