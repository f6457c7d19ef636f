import type { Context } from '../base/context.ts';
import { mendReports } from '../routines/reports/mend-reports.ts';
import { mendRuns } from '../runs/mend-runs.ts';
import { mendInbox } from '../webhook/inbox/mend-inbox.ts';

/** Does what killed workers and webhooks left undone. A front end calls it before its own work, which it never fails. */
export async function mend(context: Context): Promise<void> {
  await mendInbox(context);
  await mendRuns(context);
  await mendReports(context);
}
