import type { Overview } from '../app/overview/overview.ts';
import { withCommas } from '../base/text.ts';
import type { Look } from './list.ts';
import { type List, listsOf } from './list.ts';
import { BINDINGS, PANES } from './parts.ts';
import { lookOf } from './scene/look.ts';
import { summaries } from './scene/summaries.ts';
import { FIRST_STATE } from './state.ts';
import { fitParted, PARTING } from './text/cells.ts';
import { safeLine } from './text/format.ts';
import { UNSTYLED } from './text/theme.ts';
import { textWidth } from './text/width.ts';

const ROWS = 20;
const WIDEST_CELL = 60;

function tableLines({ spec, items }: List, look: Look): string[] {
  const columns = spec.aside ? spec.columns.slice(0, 2) : spec.columns.filter(({ belowWidth }) => !belowWidth);
  const rows = [
    columns.map(({ title }) => title),
    ...items.slice(0, ROWS).map((item) => columns.map(({ cell }) => cell(item, look))),
  ];
  const widths = columns.map((_, at) =>
    Math.min(WIDEST_CELL, Math.max(...rows.map((row) => textWidth(row[at]?.replace(PARTING, ' ') ?? '')))),
  );
  const fitted = rows.map((row) => row.map((cell, at) => fitParted(cell, widths[at] ?? 0, columns[at]?.align)));
  return fitted.map((cells) => cells.filter(Boolean).join('  '));
}

function section(list: List, look: Look): string[] {
  const { spec, items } = list;
  const total = spec.total?.(look.overview) ?? items.length;
  const more = items.length > ROWS ? `… and ${withCommas(total - ROWS)} more` : [];
  const body = [spec.lead?.(look)?.(80) ?? [], items.length > 0 ? tableLines(list, look) : 'None.', more].flat();
  const [note] = spec.notes(look);
  return ['', note ? `${spec.title} (${note})` : spec.title, ...body.map((each) => `  ${each}`.trimEnd())];
}

/** The dashboard as plain text, for when there is no terminal. */
export function snapshotLines(overview: Overview, now: number): string[] {
  const marks = { since: now, read: {}, dismissed: {} };
  const look = lookOf({ overview, marks, now, theme: UNSTYLED, keymap: BINDINGS, ui: FIRST_STATE });
  const lists = listsOf(PANES, { overview, marks, now, ui: FIRST_STATE, sort: 'recent' });

  const all = [...lists.values()];
  const panes = [
    ...all.filter(({ spec, items }) => spec.aside && items.length > 0),
    ...all.filter(({ spec }) => !spec.aside),
  ];
  return [
    `arka  ${summaries(look)[0]}`,
    ...panes.flatMap((list) => section(list, look)),
    '',
    `Config: ${safeLine(overview.settings.config)}`,
    `Cache: ${safeLine(overview.settings.cache)}`,
  ];
}
