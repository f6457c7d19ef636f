import type { Overview } from '../app/overview/overview.ts';
import type { Marks, Preferences } from '../app/preferences/schema.ts';
import { searchPattern } from '../base/text.ts';
import type { Turn } from '../chats/session.ts';
import { isActive } from '../runs/run.ts';
import { footerLine, headerLine } from './bars.ts';
import { type Dock, dockOf } from './dock.ts';
import { safeLine } from './format.ts';
import { type Action, type ActionId, belongsIn, keyLabel } from './keymap.ts';
import { bodyOf, layoutOf, type Rect, type Size, textWidthIn } from './layout.ts';
import { listsOf, PANES } from './lists.ts';
import { choosePage } from './pages/choose-page.ts';
import type { Page, Sources, Subject } from './pages/page.ts';
import { turnKeys } from './pages/transcript.ts';
import { linesWanted, type PaneView, paneView } from './pane-view.ts';
import type { Look } from './panes/pane.ts';
import { SGR_CODE } from './sgr.ts';
import { linkOf, type Situation, selectedRun } from './situation.ts';
import type { PaneId, UiState } from './state.ts';
import type { Theme } from './theme.ts';
import { type Viewport, viewportOf } from './viewport.ts';

export interface SceneInputs {
  overview: Overview;
  ui: UiState;
  marks: Marks;
  sort: Preferences['sort'];
  keymap: Action[];
  theme: Theme;
  size: Size;
  now: number;
  readOnly: boolean;
  demo: boolean;
  /** Reads what the detail pane needs beyond the overview. */
  read(subject: Subject): Sources;
}

export interface DetailView {
  /** Absent when the screen has room only for the list. */
  rect: Rect | undefined;
  title: string;
  note: string;
  focused: boolean;
  lines: string[];
  page: Page;
  viewport: Viewport;
  /** The lines that scroll. */
  height: number;
}

/** One frame of the dashboard as plain data. Components draw it, and keys act on it. */
export interface Scene extends Situation {
  theme: Theme;
  sources: Sources;
  header: string;
  footer: string;
  panes: PaneView[];
  detail: DetailView;
  dock: (Dock & { rect: Rect }) | undefined;
}

/** The head of a page gives way before the part that scrolls gets shorter than this. */
const LEAST_SCROLLING_LINES = 4;

export function lookOf(inputs: Pick<SceneInputs, 'overview' | 'marks' | 'now' | 'theme' | 'keymap' | 'ui'>): Look {
  const { overview, marks, now, theme, keymap, ui } = inputs;
  const keysFor = (id: ActionId): string => {
    const action = keymap.find((each) => each.id === id);
    const home = action && !belongsIn(action, ui.pane) && action.panes?.[0];
    // A key of another pane means something else here, so the key that leads there comes first.
    return `${home ? `${keysFor(home)} ` : ''}${keyLabel(action?.keys[0] ?? ':')}`;
  };
  return { overview, marks, now, theme, key: (id): string => theme.bold(theme.accent(safeLine(keysFor(id)))) };
}

function highlighted(lines: string[], query: string, theme: Theme): string[] {
  const pattern = new RegExp(searchPattern(query), 'giu');
  const mark = (part: string, index: number): string => (index % 2 === 1 ? part : part.replace(pattern, theme.inverse));
  return lines.map((line) => line.split(SGR_CODE).map(mark).join(''));
}

function scrollNote(page: Page, { atStart, atEnd }: Viewport, { log }: Sources, live: boolean): string {
  const [above, below] = [!atStart || log?.atStart === false, !atEnd || log?.atEnd === false];
  const following = live && (below ? 'paused' : 'following');
  return [page.note, following, `${above ? '↑' : ''}${below ? '↓' : ''}`].filter(Boolean).join(' ');
}

function turnsMeant({ session }: Sources, marked: string | undefined, { keys }: Viewport): Turn[] {
  if (!session) return [];
  const names = turnKeys(session.turns);
  const wanted = new Set(marked === undefined ? keys.map((key) => key.split('/')[0]) : [marked]);
  return session.turns.filter((_, index) => wanted.has(names[index]));
}

export function composeScene(inputs: SceneInputs, previous: Scene | undefined): Scene {
  const { overview, ui, keymap, theme, size, readOnly } = inputs;
  const look = lookOf(inputs);
  const lists = listsOf(inputs, previous?.lists);
  const selection = { overview, ui, lists };

  let dock: Dock | undefined;
  const wanted = Object.fromEntries(Object.keys(PANES).map((id) => [id, linesWanted(id as PaneId, lists, look)]));
  const layout = layoutOf(size, ui, wanted as Record<PaneId, number>, (width, height) => {
    dock = dockOf(ui, keymap, { width, height }, theme);
    return dock?.lines.length ?? 0;
  });
  const placed = Object.entries(layout.panes) as [PaneId, Rect][];
  const panes = placed.map(([id, rect]) =>
    paneView(
      id,
      rect,
      { ui, lists, look, alone: placed.length === 1 },
      previous?.panes.find((pane) => pane.id === id),
    ),
  );

  const showsItem = ui.page === 'item' || ui.page === 'context';
  const run = showsItem && (ui.pane === 'subagents' || ui.pane === 'attention') ? selectedRun(selection) : undefined;
  const sources = inputs.read({
    run,
    session: showsItem && ui.pane === 'sessions' ? lists.sessions.selected : undefined,
  });
  const area = layout.detail ?? bodyOf(size);
  const page = choosePage(selection, keymap, sources, { ...look, width: Math.max(1, textWidthIn(area)) });
  const head = (page.head ?? []).slice(0, Math.max(0, area.height - 2 - LEAST_SCROLLING_LINES));
  const height = Math.max(1, area.height - 2 - head.length);
  const viewport = viewportOf(page, ui.scroll, height);
  const query = sources.session && lists.sessions.filter;
  const detail: DetailView = {
    rect: layout.detail,
    title: ui.focus === 'detail' ? theme.bold(theme.accent(page.title)) : page.title,
    note: theme.muted(scrollNote(page, viewport, sources, run !== undefined && isActive(run))),
    focused: ui.focus === 'detail',
    lines: [...head, ...(query ? highlighted(viewport.lines, query, theme) : viewport.lines)],
    page,
    viewport,
    height,
  };

  const situation = { ...selection, readOnly, link: linkOf(selection, turnsMeant(sources, ui.marked, viewport)) };
  return {
    ...situation,
    theme,
    sources,
    header: headerLine(look, situation, inputs.demo, size.columns),
    footer: footerLine(situation, keymap, size.columns, theme),
    panes,
    detail,
    dock: dock && layout.dock && { ...(dock as Dock), rect: layout.dock },
  };
}
