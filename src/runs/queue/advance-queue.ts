import type { Context } from '../../base/context.ts';
import { thisProcess } from '../../base/processes/process-identity.ts';
import { storedRun, updateRun } from '../record/run-store.ts';
import { checkDependencies, reasonToHold } from './dependencies.ts';
import { type Claim, readClaims, updateClaims } from './open-runs.ts';
import { shareSlots } from './slots.ts';

/** Updates why a queued run is held. The reason goes away when, for example, a failed dependency is resumed. */
async function noteHold(context: Context, { id, after }: Claim, otherReason?: string): Promise<void> {
  const run = storedRun(context, id);
  if (run?.phase !== 'queued') return;
  const reasonFor = (waived?: string[]): string | undefined =>
    reasonToHold(checkDependencies(context, after, waived)) ?? otherReason;
  if (reasonFor(run.attempt.waived) === run.held) return;
  const noted = await updateRun(context, id, (stored) =>
    stored.phase === 'queued' ? { ...stored, held: reasonFor(stored.attempt.waived) } : undefined,
  );
  await (await import('../chat/tell-chat.ts')).tellWhyStopped(context, noted);
}

/** Starts the queued runs whose turn has come. There is no daemon: whoever frees a slot, or finds one free, does it. */
export async function advanceQueue(context: Context): Promise<void> {
  const folder = context.settings.paths.subagents;
  const seen = readClaims(folder);
  const isQueued = ({ id, state }: Claim): boolean => state === 'queued' || storedRun(context, id)?.phase === 'queued';
  if (!seen.some(isQueued)) return;
  const shares = shareSlots(context, seen);
  for (const claim of seen) {
    const reason = shares.passedOver.get(claim.id);
    if (reason || (claim.after && claim.state === 'queued')) await noteHold(context, claim, reason);
  }
  if (!context.settings.subagents.enabled || shares.starting.length === 0) return;

  const { startAttempt } = await import('./start-attempt.ts');
  let starting: Claim[] = [];
  await updateClaims(folder, (claims) => {
    ({ starting } = shareSlots(context, claims));
    if (starting.length === 0) return undefined;
    return claims.map((claim) =>
      starting.includes(claim) ? { ...claim, state: undefined, starter: thisProcess() } : claim,
    );
  });
  // A run that fails to start goes back in the queue, and the others still start.
  for (const claim of starting) await startAttempt(context, claim).catch(() => {});
}
