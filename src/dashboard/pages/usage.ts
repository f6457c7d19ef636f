import { dayOf } from '../../agents/usage/ledger.ts';
import { dollars } from '../../agents/usage/money.ts';
import { midnight, type UsageReport, usageReport } from '../../agents/usage/report.ts';
import { GROUPINGS } from '../../agents/usage/sums.ts';
import { FIGURE_TITLES, figureCells, figureCost, footnotes, rowName } from '../../agents/usage/wording.ts';
import { explainInFull } from '../../base/refusal.ts';
import { plural, withCommas } from '../../base/text.ts';
import { sameItems } from '../memo.ts';
import type { FullPage, Reading } from '../pane.ts';
import type { Selection } from '../situation.ts';
import type { Store } from '../store/store.ts';
import type { Column, Row } from '../text/cells.ts';
import { barChart } from '../text/charts.ts';
import { dotted, safeLine, spread } from '../text/format.ts';
import { wrap } from '../text/width.ts';
import { type Page, type PageLook, plainPage } from './page.ts';
import { fixedBlock } from './viewport.ts';

const MOST_ROWS = 500;
const CHART_DAYS = 30;
const CHART_ROWS = 4;
/** Narrower than this, the table leaves out the tokens. */
const TOKENS_MIN_WIDTH = 72;

const SPANS = [
  { since: '30d', words: 'the last 30 days' },
  { since: '7d', words: 'the last 7 days' },
  { since: 'today', words: 'today' },
  { since: undefined, words: 'all time' },
] as const;

type Source = { readFor: unknown[] } & (
  | { table: UsageReport; days: UsageReport; fault?: undefined }
  | { fault: string }
);

function choicesOf({ ui }: Pick<Selection, 'ui'>): { by: string } & (typeof SPANS)[number] {
  const by = GROUPINGS[ui.usage.by % GROUPINGS.length] ?? 'day';
  return { by, ...(SPANS[ui.usage.span % SPANS.length] ?? SPANS[0]) };
}

function read(selection: Selection, { context, previous }: Reading): Source {
  const readFor = [selection.overview.usage, selection.ui.usage];
  const last = previous as Partial<Source> | undefined;
  if (last?.readFor && sameItems(last.readFor, readFor)) return last as Source;
  const query = { limit: MOST_ROWS, onlyLooks: true };
  try {
    const days = usageReport(context, { ...query, since: `${CHART_DAYS}d` });
    return { readFor, days, table: usageReport(context, { ...query, ...choicesOf(selection) }) };
  } catch (error) {
    return { readFor, fault: explainInFull(error) };
  }
}

/** Cost by day. When nothing has a cost, as with local models, it shows the calls. */
function chart({ rows, total }: UsageReport, { theme, width, now }: PageLook): string[] {
  const barWidth = Math.max(1, Math.min(3, Math.floor(width / CHART_DAYS)));
  const days = Array.from({ length: CHART_DAYS }, (_, index) => dayOf(midnight(now, CHART_DAYS - 1 - index)));
  const values = days.map((day) => rows.find(({ name }) => name === day)?.[total.cost ? 'cost' : 'calls'] ?? 0);
  const most = Math.max(...values);
  if (most === 0) return [];
  const bars = values.flatMap((value) => new Array<number>(barWidth).fill(value / most));
  const title = total.cost ? `Cost by day, up to ${dollars(most)}` : `Calls by day, up to ${withCommas(most)}`;
  return [
    '',
    theme.bold(title),
    ...barChart(bars, CHART_ROWS, theme),
    theme.muted(spread(days[0] ?? '', 'today', bars.length)),
  ];
}

function tableOf(report: UsageReport, width: number): { columns: Column[]; rows: Row[] } {
  const shown = <T>(cells: T[]): T[] => (width < TOKENS_MIN_WIDTH ? [cells[0], cells.at(-1)] : cells) as T[];
  const figures = report.rows.map((row) => shown(figureCells(row)));
  const columns = shown(FIGURE_TITLES).map((title, at): Column => {
    const widest = Math.max(title.length, ...figures.map((cells) => cells[at]?.length ?? 0));
    return { title, width: widest + 2, align: 'right' };
  });
  return {
    columns: [{ title: report.by.toUpperCase(), width: 'fill' }, ...columns],
    rows: report.rows.map((row, at) => ({
      key: String(at),
      cells: [safeLine(rowName(row, report)), ...(figures[at] ?? [])],
    })),
  };
}

function page(selection: Selection, look: PageLook, source: Source | undefined): Page | undefined {
  const { theme, width } = look;
  if (!source) return undefined;
  const { by, words } = choicesOf(selection);
  const title = `Usage by ${by}, ${words}`;
  if (source.fault !== undefined) return plainPage(title, width, [theme.bad(safeLine(source.fault))]);
  const { table: report, days } = source;
  const { total, rows, row_count: count } = report;
  if (count === 0) return plainPage(title, width, ['No model calls in this time.', chart(days, look)]);
  const sum = dotted(theme, theme.bold(`Total ${figureCost(total)}`), plural(total.calls, 'call'));
  return {
    title,
    note: count > rows.length ? `${rows.length} of ${withCommas(count)}` : undefined,
    head: [sum, ...wrap(footnotes(report).join(' '), width).map(theme.muted), ...chart(days, look), ''],
    restsAt: 'start',
    // The blank lines only give the page its height for scrolling. The `Table` component draws the rows.
    blocks: [fixedBlock('all', new Array<string>(rows.length + 1).fill(''))],
    table: tableOf(report, width),
  };
}

function next(store: Store, choice: 'by' | 'span'): void {
  const { usage } = store.ui;
  store.update({ usage: { ...usage, [choice]: usage[choice] + 1 }, scroll: undefined });
}

export const usagePage: FullPage<Store> = {
  id: 'usage',
  title: 'Usage',
  covers: true,
  detail: { read, page },
  // biome-ignore format: one binding to a line reads as the table that it is
  bindings: {
    'usage-by': { keys: ['b'], label: 'group by', help: 'Group by day, chat, run, routine or model', command: 'arka usage --by', run: (store): void => next(store, 'by') },
    'usage-span': { keys: ['t'], label: 'time', help: 'Show 30 days, 7 days, today or all time', command: 'arka usage --since', run: (store): void => next(store, 'span') },
  },
};
