import type { Context } from '../base/context.ts';
import { settleRun } from './ending/settle-run.ts';
import { readSubagent, resolveRunId } from './read-subagent.ts';
import type { Run } from './run.ts';

/** A run once what was due has been recorded and posted, even if the list of open runs has forgotten it. */
export async function readSettledSubagent(context: Context, id: string): Promise<Run> {
  const wholeId = resolveRunId(context, id);
  // The run is worth reading even if that fails, and `arka doctor` says why it does.
  await settleRun(context, wholeId).catch(() => {});
  return readSubagent(context, wholeId);
}
