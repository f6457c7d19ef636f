import { listIn } from '../list.ts';
import type { Situation } from '../situation.ts';
import type { PaneId, UiState } from '../state.ts';
import { fit } from '../text/width.ts';
import type { Dock } from './dock.ts';

export interface Rect {
  left: number;
  top: number;
  width: number;
  height: number;
}

export interface Size {
  columns: number;
  rows: number;
}

/** A dialog or notice with its place on screen. These are the props of its component. */
export type PlacedDock<Kind = Dock['kind']> = Dock & { kind: Kind; rect: Rect };

export interface Layout {
  /** The lists that are on screen. */
  panes: Partial<Record<PaneId, Rect>>;
  detail?: Rect;
  /** The dialog or notice. It sits under the detail, so that it hides nothing. */
  dock?: PlacedDock;
}

export const SMALLEST: Size = { columns: 24, rows: 7 };

/** A border above and below, and one line between. */
const LEAST_HEIGHT = 3;
/** A folded pane is only its title. */
export const FOLDED_HEIGHT = 1;
/** The focused pane may grow to this height before any other unfolds. At 80×24 that is all the room. */
const FOCUSED_FIRST_HEIGHT = 18;
export const SIDE_BY_SIDE_COLUMNS = 76;
/** Below this, the room beside the lists is too little for code or for a form of many fields. */
const ROOMY_COLUMNS = 110;
/** Where there are this many lines, a page that needs the full width has its list above it, in a third of them. */
const STACKED_HEIGHT = 14;

/** The numbered panes in order, each with the lines that it could fill; 0 if it is empty. */
type Wanted = ReadonlyMap<PaneId, number>;

/** The width inside a frame's border and its one column of padding. */
export function textWidthIn(rect: Pick<Rect, 'width'>): number {
  return rect.width - 4;
}

/** Pads or cuts a line to fill the inside of a frame. */
export function insetLine(line: string, rect: Pick<Rect, 'width'>): string {
  return fit(` ${line}`, rect.width - 2, { ellipsis: '' });
}

export function bodyOf({ columns, rows }: Size): Rect {
  return { left: 0, top: 1, width: columns, height: rows - 2 };
}

/**
 * Shares the height among the panes. All start folded and the focused one grows first. Spare rows then go round-robin
 * to the panes that have more to show. Empty panes unfold last, and the focused one gets the rest.
 */
function stack(area: Rect, focused: PaneId, wanted: Wanted): Layout['panes'] {
  const panes = [...wanted.keys()];
  const heights = new Map<PaneId, number>(panes.map((pane) => [pane, FOLDED_HEIGHT]));
  const height = (pane: PaneId): number => heights.get(pane) ?? 0;
  const fullHeight = (pane: PaneId): number => (wanted.get(pane) ?? 0) + 2;
  let spare = area.height - panes.length * FOLDED_HEIGHT;
  const grow = (pane: PaneId, to: number): void => {
    const rows = Math.max(LEAST_HEIGHT, to) - height(pane);
    if (rows <= 0 || rows > spare) return;
    heights.set(pane, height(pane) + rows);
    spare -= rows;
  };

  grow(focused, Math.min(fullHeight(focused), FOCUSED_FIRST_HEIGHT, height(focused) + spare));
  const filled = panes.filter((pane) => wanted.get(pane));
  for (let before = -1; spare !== before; ) {
    before = spare;
    for (const pane of [...filled, focused]) grow(pane, Math.min(fullHeight(pane), height(pane) + 1));
  }
  for (const pane of panes) grow(pane, LEAST_HEIGHT);
  grow(focused, height(focused) + spare);

  let top = area.top;
  return Object.fromEntries(
    panes.map((pane) => {
      top += height(pane);
      return [pane, { ...area, top: top - height(pane), height: height(pane) }];
    }),
  );
}

function leftPanes(area: Rect, ui: UiState, wanted: Wanted): Layout['panes'] {
  const alone = ui.zoom || !wanted.has(ui.pane) || area.height < wanted.size * 2;
  return alone ? { [ui.pane]: area } : stack(area, ui.pane, wanted);
}

/** `dockIn` lays out the dialog, if there is one, in a given width and at most `room` lines. */
export function layoutOf(
  size: Size,
  { ui, lists, covered }: Pick<Situation, 'ui' | 'lists' | 'covered'>,
  wanted: Wanted,
  dockIn: (width: number, room: number) => Dock | undefined,
): Layout {
  const body = bodyOf(size);
  const sideBySide = size.columns >= SIDE_BY_SIDE_COLUMNS && !ui.zoom && !covered;
  const listWidth = sideBySide ? Math.min(76, Math.max(38, Math.round(size.columns * 0.43))) : 0;
  const rightOf = (area: Rect): Rect => ({ ...area, left: listWidth, width: area.width - listWidth });

  const { spec, items, selected } = listIn(lists, ui.pane);
  const isCramped = sideBySide && size.columns < ROOMY_COLUMNS;
  const isWidePage = isCramped && ui.page === 'item' && selected !== undefined && spec.needsWidth?.(selected);
  const isWideForm = isCramped && ui.dialog?.kind === 'form' && ui.dialog.fields.length > 2;
  // The command list needs the whole width for its columns.
  const spansBody = !sideBySide || isWidePage || isWideForm || ui.dialog?.kind === 'palette';
  const shared = spansBody ? body : rightOf(body);
  const content = dockIn(textWidthIn(shared), shared.height - 2);
  const dockWants = content ? content.height + 2 : 0;
  const roomLeft = shared.height - dockWants >= LEAST_HEIGHT;
  const dockHeight = roomLeft ? dockWants : shared.height;
  const above = { ...body, height: body.height - dockHeight };
  const dock = content && { ...content, rect: { ...shared, top: above.top + above.height, height: dockHeight } };

  if (spansBody && !roomLeft) return { panes: {}, dock };
  if (!sideBySide)
    return ui.focus === 'detail' ? { panes: {}, detail: above, dock } : { panes: leftPanes(above, ui, wanted), dock };
  if (isWidePage && above.height >= STACKED_HEIGHT) {
    const height = Math.min(items.length + 2, Math.round(above.height / 3));
    const detail = { ...above, top: above.top + height, height: above.height - height };
    return { panes: { [ui.pane]: { ...above, height } }, detail, dock };
  }
  const panes = leftPanes({ ...(spansBody ? above : body), width: listWidth }, ui, wanted);
  return { panes, detail: roomLeft ? rightOf(above) : undefined, dock };
}
