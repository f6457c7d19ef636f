import type { Look } from '../list.ts';
import { type List, listIn } from '../list.ts';
import { sameItems } from '../memo.ts';
import type { PaneId } from '../state.ts';
import { type Column, listLines, type Row } from '../text/cells.ts';
import { wrap } from '../text/width.ts';
import { insetLine, type Rect, textWidthIn } from './layout.ts';
import { borderWords, type PaneInputs } from './pane-border.ts';

/** One list as it is drawn. Parts that have not changed keep their identity, so they are not drawn again. */
export interface PaneView {
  id: PaneId;
  rect: Rect;
  title: string;
  note: string;
  focused: boolean;
  /** Above the rows: a summary, or what an empty pane is for. */
  lines: string[];
  columns: Column[];
  table: boolean;
  header: boolean;
  /** The visible rows only. */
  rows: Row[];
  top: number;
  /** The row to paint as selected. */
  selected: string | undefined;
  /** `lines`, and then the rows unless they are a table's, fitted to the frame. */
  text: string[];
}

/** A pane shows its column titles only once it has room for this many rows, or for all of them. */
const ROWS_BEFORE_TITLES = 5;

const MARKER = { title: '', width: 1 } as const;

/** An empty last column: the gap that comes before it keeps the text off the border. */
const MARGIN = { title: '', width: 0 } as const;

/** The lines that a pane could fill: its lead line, its column titles and its rows. */
export function linesWanted({ spec, items }: List, look: Look, isFocused: boolean): number {
  const { length } = isFocused || !spec.isMinor ? items : items.filter((item) => !spec.isMinor?.(item));
  return (spec.lead?.(look) ? 1 : 0) + length + (length > 0 ? 1 : 0);
}

function linesAboveRows({ spec, items, all }: List, { ui, look }: PaneInputs, width: number, height: number): string[] {
  const lead = spec.lead?.(look)?.(width);
  if (items.length > 0) {
    // A focused pane with a single line shows its selected row.
    const room = spec.id === ui.pane && height === 1 ? 0 : Math.min(1, height);
    return lead ? wrap(lead, width).slice(0, room) : [];
  }
  const noMatch = spec.searches && ui.searching ? 'Searching…' : `No match. ${look.key('back', 'clears the filter.')}`;
  return wrap(lead || (all.length > 0 ? noMatch : (spec.empty(look)[0] ?? '')), width).slice(0, height);
}

export function paneView(id: PaneId, rect: Rect, inputs: PaneInputs, before: PaneView | undefined): PaneView {
  const { ui, lists, look } = inputs;
  const list = listIn(lists, id);
  const { spec: pane, items, index, selectedKey } = list;
  const height = Math.max(0, rect.height - 2);
  const lines = linesAboveRows(list, inputs, textWidthIn(rect), height);
  const header = items.length > 0 && height - lines.length > Math.min(items.length, ROWS_BEFORE_TITLES);
  const room = height - lines.length - (header ? 1 : 0);
  // A list that is not focused shows its newest rows, wherever its selection was left, until the wheel moves it.
  const nearest = Math.min(Math.max(before?.top ?? 0, index - room + 1), index, items.length - room);
  const top = Math.max(0, id === ui.pane ? nearest : Math.min(ui.listTops[id] ?? 0, items.length - room));

  const shown = pane.columns.filter(
    ({ minWidth = 0, belowWidth = Number.POSITIVE_INFINITY }) => rect.width >= minWidth && rect.width < belowWidth,
  );
  const known = new Map(before?.rows.map((row) => [row.key, row]));
  const rows = items.slice(top, top + room).map((item) => {
    const key = pane.keyOf(item);
    const cells = [
      key === selectedKey && id === ui.pane ? '▸' : ' ',
      ...shown.map((column) => column.cell(item, look)),
    ];
    const old = known.get(key);
    return old && sameItems(old.cells, cells) ? old : { key, cells };
  });

  const arrows = height > 0 ? `${top > 0 ? '↑' : ''}${top + room < items.length ? '↓' : ''}` : '';
  const focused = id === ui.pane && ui.focus === 'list';
  const columns = before?.rect.width === rect.width ? before.columns : [MARKER, ...shown, MARGIN];
  const selected = focused ? selectedKey : undefined;
  const text = [
    ...lines.map((line) => insetLine(line, rect)),
    ...(pane.table ? [] : listLines({ columns, rows, header, selected, width: rect.width - 2 }, look.theme)),
  ];
  const kept = <T>(old: T[] | undefined, value: T[]): T[] => (old && sameItems(old, value) ? old : value);
  const view: PaneView = {
    id,
    rect: before && sameItems(Object.values(before.rect), Object.values(rect)) ? before.rect : rect,
    ...borderWords(id, rect, inputs, arrows),
    focused,
    lines: kept(before?.lines, lines),
    columns,
    table: pane.table ?? false,
    header,
    rows: kept(before?.rows, rows),
    top,
    selected,
    text: kept(before?.text, text),
  };
  return before && sameItems(Object.values(before), Object.values(view)) ? before : view;
}
