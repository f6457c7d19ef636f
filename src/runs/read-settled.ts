import type { Context } from '../base/context.ts';
import { settleRun } from './ending/settle-run.ts';
import { readSubagent, resolveRunId } from './read-subagent.ts';
import type { Run } from './run.ts';

/** Reads a run after settling it. That works even if `.open-runs` has lost its claim. */
export async function readSettledSubagent(context: Context, id: string): Promise<Run> {
  const wholeId = resolveRunId(context, id);
  // The run is worth reading even if that fails, and `arka doctor` says why it does.
  await settleRun(context, wholeId).catch(() => {});
  return readSubagent(context, wholeId);
}
