import type { Context } from '../base/context.ts';
import { isPartOf } from '../base/processes/process-tree.ts';
import { deliverResult } from './deliver-result.ts';
import { finishRun, jobOf } from './finish-run.ts';
import type { Claim } from './open-runs.ts';
import { attemptOf, isActive, type Run } from './run.ts';
import { abandonedEnding, isAbandoned, readRunRecord } from './run-store.ts';
import { dropClaims, holdsSlot } from './slots.ts';

/** Brings one run to rest if its worker has not. Unlike `mendRuns`, it says why when it cannot. */
export async function settleRun(context: Context, id: string): Promise<void> {
  const { paths, subagents, sessions } = context.settings;
  const read = (): Run | undefined => readRunRecord(paths.subagents, id).value;
  const seen = read();
  if (seen?.pid !== undefined && isAbandoned(seen, subagents.timeout, context.now())) {
    // One of the run's own leftovers cannot end them all, so it leaves the run to the next writer.
    if (isPartOf(jobOf(seen))) return;
    // Read again, now that the worker can write no more: it may have finished just before it left.
    const run = read();
    if (run && isActive(run) && run.pid === seen.pid)
      await finishRun(context, run, abandonedEnding(paths.subagents, run));
  }
  const run = read();
  if (run?.delivered === false && (run.sessions_dir || sessions.enabled)) await deliverResult(context, run);
}

export async function settleClaim(context: Context, claim: Claim): Promise<void> {
  await settleRun(context, claim.id);
  const isOver = (each: Claim): boolean => {
    if (each.id !== claim.id || holdsSlot(context, each)) return false;
    const run = readRunRecord(context.settings.paths.subagents, each.id).value;
    return !run || attemptOf(run) !== each.attempt || (!isActive(run) && run.delivered !== false);
  };
  if (isOver(claim)) await dropClaims(context, isOver);
}
