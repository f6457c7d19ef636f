import type { Point } from '../input/mouse-reports.ts';
import { numberedPanes } from '../list.ts';
import { memoFor } from '../memo.ts';
import type { PaneId } from '../state.ts';
import { UNSTYLED } from '../text/theme.ts';
import { textWidth, withoutStyles } from '../text/width.ts';
import { CONFIRMATION_HINTS, type Hint, hintsWidth } from './footer.ts';
import { choiceView, type FieldRow } from './form-layout.ts';
import type { PlacedDock } from './layout.ts';
import { type Rect, type Size, textWidthIn } from './layout.ts';
import type { PaneView } from './pane-view.ts';
import type { Scene } from './scene.ts';

/** What the mouse can point at. */
export type Target =
  | { kind: 'pane'; pane: PaneId; row?: string }
  | { kind: 'detail' }
  | { kind: 'header'; binding: 'heartbeat' | 'attention' }
  | { kind: 'hint'; hint: Hint }
  /** `option` counts among a choice's options. */
  | { kind: 'field'; index: number; option?: number }
  | { kind: 'command'; index: number }
  | { kind: 'dock' };

/** The border and the padding come before a frame's text. */
const TEXT_INSET = 2;
/** A corner, a rule and a space come before a frame's title. */
const TITLE_INSET = 3;
/** Roughly the width of "! 3 need you" at the right of the header. */
const WAITING_COLUMNS = 16;

function within(rect: Rect | undefined, { column, row }: Point): Point | undefined {
  if (!rect) return undefined;
  const point = { column: column - rect.left, row: row - rect.top };
  const isInside = point.column >= 0 && point.column < rect.width && point.row >= 0 && point.row < rect.height;
  return isInside ? point : undefined;
}

function hintAt(hints: readonly Hint[], column: number): Target | undefined {
  const hint = hints.find((_, index) => column >= 0 && column < hintsWidth(hints.slice(0, index + 1)));
  return hint && { kind: 'hint', hint };
}

function inPane(scene: Scene, view: PaneView, { column, row }: Point): Target {
  // A pane that is alone on screen may have the others as tabs in its title.
  const tabs = row === 0 && scene.panes.length === 1 ? withoutStyles(view.title).matchAll(/(?<=^| {2})(\d) \S+/g) : [];
  const at = column - TITLE_INSET;
  const tab = [...tabs].find(({ index, 0: words }) => at >= index && at < index + words.length);
  const pane = numberedPanes(scene.lists)[Number(tab?.[1]) - 1] ?? view.id;
  return { kind: 'pane', pane, row: view.rows[row - 1 - view.lines.length - (view.header ? 1 : 0)]?.key };
}

function optionAt({ field, indent, height }: FieldRow, width: number, { column, row }: Point): number | undefined {
  if (field.kind !== 'choice') return undefined;
  const { lines, top } = choiceView(field, Math.max(2, width - indent), height, UNSTYLED);
  const line = lines[top + row] ?? '';
  if (column < indent || column - indent >= textWidth(line)) return undefined;
  const marksBefore = [...line.matchAll(/[●○]/g)].filter(
    ({ index }) => textWidth(line.slice(0, index)) <= column - indent,
  );
  const marksAbove = lines.slice(0, top + row).flatMap((each) => each.match(/[●○]/g) ?? []);
  return Math.min(field.options.length, marksAbove.length + marksBefore.length) - 1;
}

function inDock(dock: PlacedDock, point: Point): Target | undefined {
  const column = point.column - TEXT_INSET;
  let row = point.row - 1;
  if (row < 0 || row >= dock.rect.height - 2) return undefined;
  if (dock.kind === 'confirmation' && row === dock.lines.length) return hintAt(CONFIRMATION_HINTS, column + 1);
  if (dock.kind === 'palette') {
    const index = dock.top + row - 1;
    return row > 0 && index < dock.matches.length ? { kind: 'command', index } : undefined;
  }
  for (const field of dock.kind === 'form' ? dock.layout.rows : []) {
    if (row < field.height)
      return { kind: 'field', index: field.index, option: optionAt(field, textWidthIn(dock.rect), { column, row }) };
    row -= field.height;
  }
  return undefined;
}

export function targetAt(scene: Scene, { columns, rows }: Size, point: Point): Target | undefined {
  const { footer, dock, waiting } = scene;
  if (point.row === 0) {
    const isOnWaiting = waiting > 0 && point.column >= columns - WAITING_COLUMNS;
    return { kind: 'header', binding: isOnWaiting ? 'attention' : 'heartbeat' };
  }
  if (point.row === rows - 1) {
    const start = footer.filter || footer.notice ? Math.max(0, columns - hintsWidth(footer.hints)) : 0;
    return hintAt(footer.hints, point.column - start);
  }
  const docked = within(dock?.rect, point);
  if (dock && docked) return inDock(dock, docked) ?? { kind: 'dock' };
  if (within(scene.detail.rect, point)) return { kind: 'detail' };
  for (const view of scene.panes) {
    const inside = within(view.rect, point);
    if (inside) return inPane(scene, view, inside);
  }
  return undefined;
}

/**
 * A string that changes whenever a click on a key hint would do something else. It covers the hints, the selected item,
 * the open confirmation, and the keys of Needs you, which include the id of each request for approval.
 */
export function clickMeaning({ ui, lists, footer, dock }: Scene): string {
  const waiting = [...lists.values()].flatMap(({ spec, all }) =>
    spec.aside ? memoFor(all, [], () => all.map(spec.keyOf).join()) : [],
  );
  const keys = footer.hints.map(({ key, label }) => key + label);
  const asked = dock?.kind === 'confirmation' ? dock.lines : dock?.kind;
  return [ui.pane, ui.selected[ui.pane], ui.page, !footer.notice, keys, asked, waiting].join('\n');
}
