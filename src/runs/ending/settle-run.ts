import type { Context } from '../../base/context.ts';
import { thisProcess } from '../../base/processes/process-identity.ts';
import { isPartOf, JOB_VARIABLE } from '../../base/processes/process-tree.ts';
import { advanceQueue } from '../queue/advance-queue.ts';
import { type Claim, readClaims, updateClaims } from '../queue/open-runs.ts';
import { standingOf } from '../queue/slots.ts';
import { readSubagent, resolveRunId } from '../read-subagent.ts';
import { abandonedEnding, hasLostWorker, storedRun } from '../record/run-store.ts';
import { isActive, jobOf, type Run } from '../run.ts';

// Every command runs this code while any run is open, so the heavier modules are imported only when needed.

/** Puts a queued run back in `.open-runs`, in case that file was damaged or not copied with the records. */
async function requeue({ settings }: Context, { id, attempt, after }: Run): Promise<void> {
  const isListed = (claims: Claim[]): boolean =>
    claims.some((each) => each.id === id && each.attempt === attempt.number);
  if (isListed(readClaims(settings.paths.subagents))) return;
  const claim: Claim = { id, attempt: attempt.number, starter: thisProcess(), state: 'queued', after };
  await updateClaims(settings.paths.subagents, (claims) => (isListed(claims) ? undefined : [...claims, claim]));
}

async function finishLostRun(context: Context, lost: Run): Promise<void> {
  // Read again now that the worker is known to be dead: it may have finished just before it exited.
  const run = storedRun(context, lost.id);
  if (!run || !isActive(run) || jobOf(run) !== jobOf(lost)) return;
  const { finishRun } = await import('./finish-run.ts');
  await finishRun(context, run, abandonedEnding(context.settings.paths.subagents, run));
}

/** Records a run as ended if its worker is dead, and posts its result if that is due. */
export async function settleRun(context: Context, id: string): Promise<void> {
  let run = storedRun(context, id);
  if (run?.phase === 'queued') return requeue(context, run);
  if (run && hasLostWorker(run)) {
    // This process was started by that run, and would be killed halfway through the clean-up.
    if (isPartOf(jobOf(run))) return;
    await finishLostRun(context, run);
    run = storedRun(context, id);
  }
  if (run?.posted === false && (run.attempt.sessions_dir || context.settings.sessions.enabled))
    await (await import('../chat/post-result.ts')).postResult(context, run);
}

/** Only this many queued runs are checked, so that a long queue does not slow every command. */
const QUEUE_HEAD = 5;

/**
 * Settles the open runs, drops the finished ones and advances the queue. `cancelled` is checked wherever it is queued.
 */
export async function settleOpenRuns(context: Context, cancelled?: string): Promise<void> {
  const folder = context.settings.paths.subagents;
  const isDone = (claim: Claim): boolean => {
    const standing = standingOf(context, claim);
    return standing.is === 'over' && standing.run?.posted !== false;
  };
  let place = 0;
  const unsettled = readClaims(folder)
    .filter(({ id, state }) => state !== 'queued' || ++place <= QUEUE_HEAD || id === cancelled)
    .filter(({ id }) => storedRun(context, id)?.phase !== 'queued');
  await Promise.allSettled(unsettled.map(({ id }) => settleRun(context, id)));
  const done = new Set(unsettled.filter(isDone).map(({ id }) => id));
  if (done.size > 0) await updateClaims(folder, (all) => all.filter((claim) => !(done.has(claim.id) && isDone(claim))));
  // A program that a job started lacks the API keys, so the workers that it would start would lack them too.
  if (!context.settings.processEnv[JOB_VARIABLE]) await advanceQueue(context);
}

/** Reads a run after settling it. That works even if `.open-runs` has lost its claim. */
export async function readSettledSubagent(context: Context, id: string): Promise<Run> {
  const wholeId = resolveRunId(context, id);
  // The run is worth reading even if that fails, and `arka doctor` says why it does.
  await settleRun(context, wholeId).catch(() => {});
  return readSubagent(context, wholeId);
}
