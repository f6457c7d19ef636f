import { searchPattern } from '../../base/search-pattern.ts';
import type { List } from '../list.ts';
import { type Page, type PageLook, plainPage } from '../pages/page.ts';
import { type Viewport, viewportOf } from '../pages/viewport.ts';
import type { UiState } from '../state.ts';
import { SGR_CODE } from '../text/sgr.ts';
import type { Theme } from '../text/theme.ts';
import { insetLine, type Rect } from './layout.ts';

export interface DetailView {
  /** Absent when the screen has room only for the list. */
  rect: Rect | undefined;
  note: string;
  focused: boolean;
  /** Fitted to the frame. */
  lines: string[];
  page: Page;
  viewport: Viewport;
  /** The height of the part that scrolls. */
  height: number;
}

/** A page's fixed head is cut so that the part that scrolls keeps this many lines. */
const LEAST_SCROLLING_LINES = 4;

function highlighted(lines: string[], query: string, theme: Theme): string[] {
  const pattern = new RegExp(searchPattern(query), 'gu');
  const mark = (part: string, index: number): string => (index % 2 === 1 ? part : part.replace(pattern, theme.inverse));
  return lines.map((line) => line.split(SGR_CODE).map(mark).join(''));
}

function scrollNote({ note, window, live }: Page, { atStart, atEnd }: Viewport): string {
  const above = !atStart || window?.atStart === false;
  const below = !atEnd || window?.atEnd === false;
  const following = live && (below ? 'paused' : 'following');
  return [note, following, `${above ? '↑' : ''}${below ? '↓' : ''}`].filter(Boolean).join(' ');
}

export function emptyPage({ all, spec }: List, look: PageLook): Page {
  return plainPage('Detail', look.width, all.length > 0 ? ['Nothing is selected.'] : spec.empty(look).slice(1));
}

/** `rows` is the height that the pane has, or would have if it were on screen. */
export function detailView(page: Page, rect: Rect | undefined, rows: number, ui: UiState, theme: Theme): DetailView {
  const head = (page.head ?? []).slice(0, Math.max(0, rows - 2 - LEAST_SCROLLING_LINES));
  const height = Math.max(1, rows - 2 - head.length);
  const viewport = viewportOf(page, ui.scroll, height);
  const body = page.highlight ? highlighted(viewport.lines, page.highlight, theme) : viewport.lines;
  const lines = rect ? [...head, ...body].map((line) => insetLine(line, rect)) : [];
  return { rect, note: scrollNote(page, viewport), focused: ui.focus === 'detail', lines, page, viewport, height };
}
