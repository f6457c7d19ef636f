import type { Marks } from '../../app/preferences/schema.ts';
import type { Binding } from '../binding.ts';
import { listIn, numberedPanes } from '../list.ts';
import { keptIfEqual } from '../memo.ts';
import { detailOf, focusedPane, openPage, type Parts } from '../pane.ts';
import type { Selection, Situation } from '../situation.ts';
import type { PaneId } from '../state.ts';
import type { Theme } from '../text/theme.ts';
import { type DetailView, detailView, emptyPage } from './detail-view.ts';
import { dockOf } from './dock.ts';
import { type FooterView, footerOf } from './footer.ts';
import type { PlacedDock } from './layout.ts';
import { bodyOf, layoutOf, type Rect, type Size, SMALLEST, textWidthIn } from './layout.ts';
import { lookOf } from './look.ts';
import { linesWanted, type PaneView, paneView } from './pane-view.ts';
import { summaries } from './summaries.ts';

/** All that a frame shows. The store has done the reading. */
export interface SceneInputs extends Selection {
  parts: Parts;
  keymap: readonly Binding[];
  marks: Marks;
  theme: Theme;
  now: number;
  readOnly: boolean;
  /** What `Detail.read` gave. */
  source: unknown;
  tour: string[];
}

/** One frame of the dashboard as plain data. Components draw it, and keys act on it. */
export interface Scene extends Situation {
  theme: Theme;
  /** For the header, from the fullest wording to the shortest. */
  summaries: string[];
  /** The number of entries in Needs you. */
  waiting: number;
  panes: PaneView[];
  detail: DetailView;
  dock: PlacedDock | undefined;
  /** The lines of the demo's guide that there is room for. */
  tour: string[];
  footer: FooterView;
}

/** The demo's guide may use one line for every ten rows of the screen. */
const ROWS_PER_TOUR_LINE = 10;

/**
 * A pure function. `previous` supplies the lists' scroll positions, and unchanged parts to reuse so React skips them.
 */
export function composeScene(inputs: SceneInputs, screen: Size, previous: Scene | undefined): Scene {
  const { overview, ui, lists, parts, keymap, theme, source, readOnly } = inputs;
  const tour = inputs.tour.slice(Math.max(0, inputs.tour.length - Math.floor(screen.rows / ROWS_PER_TOUR_LINE)));
  const rows = Math.max(SMALLEST.rows, screen.rows - tour.length);
  const size = { columns: Math.max(SMALLEST.columns, screen.columns), rows };
  const look = lookOf(inputs);
  const selection = { overview, ui, lists };
  const covered = openPage(parts, ui)?.covers ?? false;

  const wanted = new Map(numberedPanes(lists).map((id) => [id, linesWanted(listIn(lists, id), look, id === ui.pane)]));
  const layout = layoutOf(size, { ui, lists, covered }, wanted, (width, room) => dockOf(ui, keymap, width, room));
  const placed = Object.entries(layout.panes) as [PaneId, Rect][];
  const shown = layout.detail && !openPage(parts, ui) ? listIn(lists, ui.pane).selectedKey : undefined;
  const shared = { ui, lists, look: { ...look, shown }, alone: placed.length === 1 };
  const before = (id: PaneId): PaneView | undefined => previous?.panes.find((pane) => pane.id === id);
  const panes = placed.map(([id, rect]) => paneView(id, rect, shared, before(id)));

  const area = layout.detail ?? bodyOf(size);
  const pageLook = { ...look, keymap, width: Math.max(1, textWidthIn(area)) };
  const page = detailOf(parts, ui).page(selection, pageLook, source) ?? emptyPage(listIn(lists, ui.pane), pageLook);
  const detail = detailView(page, layout.detail, area.height, ui, theme);

  const link = ui.page === 'item' ? focusedPane(parts, ui).link?.(selection, source, detail.viewport.keys) : undefined;
  const situation = { ...selection, readOnly, source, link, covered };
  return {
    ...situation,
    theme,
    summaries: keptIfEqual(previous?.summaries, summaries(look)),
    waiting: [...lists.values()].reduce((sum, { spec, all }) => sum + (spec.aside ? all.length : 0), 0),
    panes,
    detail,
    dock: layout.dock,
    tour: keptIfEqual(previous?.tour, tour),
    footer: keptIfEqual(previous?.footer, footerOf(situation, keymap, size.columns)),
  };
}
