import type { Overview } from '../app/overview/overview.ts';
import { withCommas } from '../base/text.ts';
import { summaries } from './bars.ts';
import { safeLine } from './format.ts';
import { keymapWith } from './keymap.ts';
import { type ItemOf, type List, listsOf, PANES } from './lists.ts';
import { lookOf } from './scene.ts';
import { FIRST_STATE, MAIN_PANES, type PaneId } from './state.ts';
import { fit, textWidth } from './text.ts';
import { UNSTYLED } from './theme.ts';

const ROWS = 20;
const WIDEST_CELL = 60;

/** The dashboard as plain text, for when there is no terminal. */
export function snapshotLines(overview: Overview, now: number): string[] {
  const marks = { since: now, read: {}, dismissed: {} };
  const look = lookOf({ overview, marks, now, theme: UNSTYLED, keymap: keymapWith(), ui: FIRST_STATE });
  const lists = listsOf({ overview, marks, now, ui: FIRST_STATE, sort: 'recent' }, undefined);
  const totals: Partial<Record<PaneId, number>> = { sessions: overview.sessionCount, subagents: overview.runCount };

  function section<Id extends PaneId>(id: Id): string[] {
    const pane = PANES[id];
    const { items } = lists[id] as List<ItemOf[Id]>;
    const columns = id === 'attention' ? pane.columns.slice(0, 2) : pane.columns.filter(({ under }) => !under);
    const rows = [
      columns.map(({ title }) => title),
      ...items.slice(0, ROWS).map((item) => columns.map(({ cell }) => cell(item, look))),
    ];
    const widths = columns.map((_, index) =>
      Math.min(WIDEST_CELL, Math.max(...rows.map((row) => textWidth(row[index] ?? '')))),
    );
    const line = (row: string[]): string =>
      row
        .map((cell, index) => fit(cell, widths[index] ?? 0, columns[index]))
        .filter(Boolean)
        .join('  ');
    const more = items.length > ROWS ? [`… and ${withCommas((totals[id] ?? items.length) - ROWS)} more`] : [];
    const body = [pane.lead?.(look, 80) ?? [], items.length > 0 ? rows.map(line) : 'None.', more].flat();
    const note = pane.note(look);
    return ['', note ? `${pane.title} (${note})` : pane.title, ...body.map((each) => `  ${each}`.trimEnd())];
  }

  const panes: PaneId[] = lists.attention.all.length > 0 ? ['attention', ...MAIN_PANES] : [...MAIN_PANES];
  return [
    `arka  ${summaries(look)[0]}`,
    ...panes.flatMap(section),
    '',
    `Config: ${safeLine(overview.settings.config)}`,
    `Cache: ${safeLine(overview.settings.cache)}`,
  ];
}
