import { type UsageReport, usageReport } from '../../agents/usage/report.ts';
import { GROUPINGS } from '../../agents/usage/sums.ts';
import { FIGURE_TITLES, figureCells, footnotes, rowName } from '../../agents/usage/wording.ts';
import { oneLine } from '../../base/text.ts';
import { type Command, type Exit, LIST_OPTIONS } from '../command.ts';
import { print, printJson, warnIfCut } from '../output.ts';

const ROWS = 31;

/** The name is the last column, so that a long or double-width one cannot misalign the figures. */
function tableLines(report: UsageReport): string[] {
  const rows = [
    { figures: FIGURE_TITLES, name: report.by.toUpperCase() },
    ...report.rows.map((row) => ({ figures: figureCells(row), name: oneLine(rowName(row, report)) })),
    {
      figures: figureCells(report.total),
      name: `Total${report.since ? ` since ${report.since.replace(/T00:00:00$/, '')}` : ''}`,
    },
  ];
  const widths = FIGURE_TITLES.map((_, column) =>
    rows.reduce((widest, { figures }) => Math.max(widest, figures[column]?.length ?? 0), 0),
  );
  return rows.map(({ figures, name }) =>
    [...figures.map((cell, at) => cell.padStart(widths[at] ?? 0)), name].join('  '),
  );
}

export const usage: Command = {
  name: 'usage',
  summary: 'Show the calls to models, with their tokens and estimated cost',
  options: {
    by: { value: GROUPINGS.join('|'), help: 'What each row sums up (default day)' },
    since: { value: 'TIME', help: 'Count from then, such as 7d, 12h, today or 2027-01-31' },
    ...LIST_OPTIONS,
  },
  examples: ['arka usage', 'arka usage --by chat --since 7d'],
  run(call): Exit {
    const query = { by: call.option('by'), since: call.option('since'), limit: call.limit(ROWS) };
    const report = usageReport(call.context, query);
    if (call.has('json')) printJson(report);
    else if (report.row_count === 0) print(`No model calls${report.since ? ' in that time' : ' yet'}.`);
    else print(tableLines(report), '', footnotes(report));
    warnIfCut(report.rows.length, report.row_count);
  },
};
