import { usageReport } from '../agents/usage/report.ts';
import { GROUPINGS } from '../agents/usage/sums.ts';
import { type ArgsOf, cutNote, type Handler, limitOf, type McpTool, numberField, textField } from './tool.ts';

const fields = {
  by: textField(`${GROUPINGS.join(', ')} (default day)`),
  since: textField('Such as 7d, 12h or 2027-01-31'),
  limit: numberField('Rows (default 20, at most 1000)'),
};

export const usageTool: McpTool = {
  name: 'arka_usage',
  description: 'Model calls, tokens and estimated cost in US dollars. A cost of null is unknown.',
  reads: 'all',
  fields,
  actions: {
    report({ context, args, note }): unknown {
      const query = { by: args.by || undefined, since: args.since || undefined, limit: limitOf(args.limit, 20, 1000) };
      const report = usageReport(context, query);
      note(cutNote(report.rows.length, report.row_count));
      return report;
    },
  } satisfies Record<string, Handler<ArgsOf<typeof fields>>>,
};
