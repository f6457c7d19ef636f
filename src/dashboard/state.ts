import type { TextField } from './text-field.ts';
import type { Anchor } from './viewport.ts';

export const MAIN_PANES = ['sessions', 'subagents', 'routines', 'webhook', 'processes'] as const;

/** `attention` is the "Needs you" list, which takes the place of the other five while it is open. */
export type PaneId = (typeof MAIN_PANES)[number] | 'attention';

/** Where the person is looking. Esc returns to earlier places. */
export interface Place {
  pane: PaneId;
  /** Whether the movement keys go to the list or scroll the detail. */
  focus: 'list' | 'detail';
  /** What the detail pane shows: the selected item, or a page of its own. */
  page: 'item' | 'context' | 'heartbeat' | 'help';
  /** The key of each pane's selected item. A selection follows its item, wherever that moves in the list. */
  selected: Partial<Record<PaneId, string>>;
  scroll: Anchor | undefined;
  /** The turn that following and copying act on. */
  marked: string | undefined;
}

export interface FormField {
  label: string;
  placeholder: string;
  value: TextField;
  multiline?: boolean;
}

export interface Form {
  kind: 'form';
  /** Names the form's history. */
  name: string;
  title: string;
  verb: string;
  fields: FormField[];
  active: number;
  choice?: { label: string; options: string[]; index: number };
  /** Why the last try was refused. */
  error?: string;
  /** Gives the words for the footer, or throws a refusal. */
  submit(values: string[], choice: number): Promise<string>;
}

export interface Question {
  kind: 'question';
  text: string;
  /** The item that was asked about. If it leaves its list, the question goes with it. */
  about?: { pane: PaneId; key: string };
  agree(): Promise<string>;
}

export type Dialog =
  Form | Question | { kind: 'filter'; field: TextField } | { kind: 'palette'; field: TextField; index: number };

export interface Notice {
  text: string;
  /** A refusal gets a box, since it comes with its way out. */
  tone: 'done' | 'info' | 'refused';
}

export interface UiState extends Place {
  zoom: boolean;
  filters: Partial<Record<PaneId, string>>;
  /** The files of the chats whose transcripts hold the Sessions filter's text. */
  found: ReadonlySet<string>;
  searching: boolean;
  dialog: Dialog | undefined;
  notice: Notice | undefined;
  trail: Place[];
  /** Where Esc returns to from the heartbeat or the help. */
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
  filters: {},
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
