import type { Context } from '../../base/context.ts';
import { thisProcess } from '../../base/processes/process-identity.ts';
import { isPartOf, JOB_VARIABLE } from '../../base/processes/process-tree.ts';
import { advanceQueue } from '../queue/advance-queue.ts';
import { type Claim, readClaims, updateClaims } from '../queue/open-runs.ts';
import { standingOf } from '../queue/slots.ts';
import { abandonedEnding, hasLostWorker, readRunRecord } from '../record/run-store.ts';
import { isActive, jobOf, type Run } from '../run.ts';

// Every command comes here while a run is at work, so the code that mends is loaded only when something needs it.

/** Puts a queued run back on a list of open runs that has forgotten it, being damaged or left behind by a copy. */
async function requeue({ settings }: Context, { id, attempt, after }: Run): Promise<void> {
  const isListed = (claims: Claim[]): boolean =>
    claims.some((each) => each.id === id && each.attempt === attempt.number);
  if (isListed(readClaims(settings.paths.subagents))) return;
  const claim: Claim = { id, attempt: attempt.number, starter: thisProcess(), state: 'queued', after };
  await updateClaims(settings.paths.subagents, (claims) => (isListed(claims) ? undefined : [...claims, claim]));
}

/** Brings one run to rest if its worker has not, and says why when it cannot. */
export async function settleRun(context: Context, id: string): Promise<void> {
  const { paths, sessions } = context.settings;
  const read = (): Run | undefined => readRunRecord(paths.subagents, id).value;
  let run = read();
  if (run?.phase === 'queued') return requeue(context, run);
  if (run && hasLostWorker(run)) {
    const job = jobOf(run);
    // One of the run's own leftovers cannot end them all, so it leaves the run to the next writer.
    if (isPartOf(job)) return;
    // Read again, now that the worker can write no more: it may have finished just before it left.
    run = read();
    if (run && isActive(run) && jobOf(run) === job)
      await (await import('./finish-run.ts')).finishRun(context, run, abandonedEnding(paths.subagents, run));
    run = read();
  }
  if (run?.posted === false && (run.attempt.sessions_dir || sessions.enabled))
    await (await import('../chat/post-result.ts')).postResult(context, run);
}

/** A long queue must not slow every command. One that is cancelled further back is settled by whoever cancels it. */
const QUEUE_HEAD = 5;

/** Settles the open runs, forgets those that need nothing more, and moves the queue on. */
export async function settleOpenRuns(context: Context, cancelled?: string): Promise<void> {
  const folder = context.settings.paths.subagents;
  const isDone = (claim: Claim): boolean => {
    const standing = standingOf(context, claim);
    return standing.is === 'over' && standing.run?.posted !== false;
  };
  let place = 0;
  const unsettled = readClaims(folder)
    .filter(({ id, state }) => state !== 'queued' || ++place <= QUEUE_HEAD || id === cancelled)
    .filter(({ id }) => readRunRecord(folder, id).value?.phase !== 'queued');
  await Promise.allSettled(unsettled.map(({ id }) => settleRun(context, id)));
  const done = new Set(unsettled.filter(isDone).map(({ id }) => id));
  if (done.size > 0) await updateClaims(folder, (all) => all.filter((claim) => !(done.has(claim.id) && isDone(claim))));
  // A job's programs have had keys withheld, which the workers that they started would then lack.
  if (!context.settings.processEnv[JOB_VARIABLE]) await advanceQueue(context);
}
