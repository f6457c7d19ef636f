import { requirePrices, spent } from '../agents/usage/budget.ts';
import type { Context } from '../base/context.ts';
import { readSubagent } from './read-subagent.ts';
import { runUsage } from './record/run-usage.ts';
import type { Run } from './run.ts';
import { steerRun } from './steer-subagent.ts';

/** Lets a live run spend `more` dollars beyond its budget, or beyond what it has spent if that is more. */
export async function raiseBudget(context: Context, id: string, more: number): Promise<Run> {
  const { id: wholeId, agent } = readSubagent(context, id);
  if (agent) await requirePrices(context.settings, agent, 'a budget');
  const used = spent(runUsage(context, wholeId));
  return steerRun(context, wholeId, (run) => ({ ...run, budget: Math.max(run.budget ?? 0, used) + more }));
}
