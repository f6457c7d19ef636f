import type { Overview } from '../app/overview/overview.ts';
import { withCommas } from '../base/text.ts';
import { type List, listsOf } from './list.ts';
import { BINDINGS, PANES } from './parts.ts';
import { lookOf } from './scene/look.ts';
import { summaries } from './scene/summaries.ts';
import { FIRST_STATE } from './state.ts';
import { safeLine } from './text/format.ts';
import { UNSTYLED } from './text/theme.ts';
import { fit, textWidth } from './text/width.ts';

const ROWS = 20;
const WIDEST_CELL = 60;

/** The dashboard as plain text, for when there is no terminal. */
export function snapshotLines(overview: Overview, now: number): string[] {
  const marks = { since: now, read: {}, dismissed: {} };
  const look = lookOf({ overview, marks, now, theme: UNSTYLED, keymap: BINDINGS, ui: FIRST_STATE });
  const lists = listsOf(PANES, { overview, marks, now, ui: FIRST_STATE, sort: 'recent' });

  function section({ spec: pane, items }: List): string[] {
    const columns = pane.aside ? pane.columns.slice(0, 2) : pane.columns.filter(({ belowWidth }) => !belowWidth);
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
    const more =
      items.length > ROWS ? [`… and ${withCommas((pane.total?.(overview) ?? items.length) - ROWS)} more`] : [];
    const body = [pane.lead?.(look)?.(80) ?? [], items.length > 0 ? rows.map(line) : 'None.', more].flat();
    const [note] = pane.notes(look);
    return ['', note ? `${pane.title} (${note})` : pane.title, ...body.map((each) => `  ${each}`.trimEnd())];
  }

  const all = [...lists.values()];
  const panes = [
    ...all.filter(({ spec, items }) => spec.aside && items.length > 0),
    ...all.filter(({ spec }) => !spec.aside),
  ];
  return [
    `arka  ${summaries(look)[0]}`,
    ...panes.flatMap(section),
    '',
    `Config: ${safeLine(overview.settings.config)}`,
    `Cache: ${safeLine(overview.settings.cache)}`,
  ];
}
