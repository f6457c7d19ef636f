import type { Context } from '../../base/context.ts';
import type { Run } from '../run.ts';
import { advanceQueue } from './advance-queue.ts';
import { type Claim, changeClaim, isSameAttempt, readClaims, updateClaims } from './open-runs.ts';
import { shareSlots } from './slots.ts';

const claimOf = ({ id, attempt }: Run): Pick<Claim, 'id' | 'attempt'> => ({ id, attempt: attempt.number });

/** Lets the queue have the slot of a run that is about to wait. */
export async function giveUpSlot(context: Context, run: Run): Promise<void> {
  await changeClaim(context.settings.paths.subagents, claimOf(run), { state: 'aside' });
  await advanceQueue(context).catch(() => {});
}

/** Takes a slot for a run whose wait is over, ahead of the queue. False if none is free. */
export async function takeSlotBack(context: Context, run: Run): Promise<boolean> {
  const folder = context.settings.paths.subagents;
  const isOwn = (claim: Claim): boolean => isSameAttempt(claim, claimOf(run));
  // A list that has lost the claim must not keep the run waiting for good.
  const isDue = (claims: Claim[]): boolean =>
    !claims.some((claim) => isOwn(claim) && claim.state === 'aside') ||
    shareSlots(context, claims).returning.some(isOwn);
  let taken = isDue(readClaims(folder));
  if (!taken) return false;
  await updateClaims(folder, (claims) => {
    taken = isDue(claims);
    return taken ? claims.map((claim) => (isOwn(claim) ? { ...claim, state: undefined } : claim)) : undefined;
  });
  return taken;
}
