import type { Context } from '../../base/context.ts';
import { isAlive } from '../../base/processes/process-identity.ts';
import { activeSubagents } from '../list-subagents.ts';
import { storedRun } from '../record/run-store.ts';
import { isActive, isAtBudget, isWorking, pendingApproval, type Run } from '../run.ts';
import { checkDependencies } from './dependencies.ts';
import type { Claim } from './open-runs.ts';
import { reasonToPassOver } from './shell-variables.ts';

/** A waiting run has no slot but still has a process. With this many waiting, the queue starts no more runs. */
const MOST_WAITING = 20;

/** The state of a claim, judged from its run's record. */
export type Standing =
  /** Its record is still to be written. */
  | { is: 'admitting' }
  /** Its attempt has ended, or was never recorded and never will be. */
  | { is: 'over'; run?: Run }
  | { is: 'queued' | 'aside' | 'working'; run: Run };

export function standingOf(context: Context, claim: Claim): Standing {
  // Checked before the record is read: a starter writes the record before it exits.
  const hasStarter = isAlive(claim.starter);
  const run = storedRun(context, claim.id);
  if (!run || run.attempt.number < claim.attempt) return hasStarter ? { is: 'admitting' } : { is: 'over' };
  if (run.attempt.number > claim.attempt) return { is: 'over' };
  if (!isActive(run)) return { is: 'over', run };
  // A slot whose starter died before it recorded a worker is free again.
  if (run.phase === 'queued') return { is: hasStarter && !claim.state ? 'working' : 'queued', run };
  // A lost run keeps its slot until it is recorded as lost, as its processes may be running until then.
  return { is: claim.state === 'aside' ? 'aside' : 'working', run };
}

function wantsSlotBack(run: Run): boolean {
  return run.wait !== undefined && !pendingApproval(run) && !isAtBudget(run);
}

/** The claim's run, if it waits for nothing but a slot. */
function readyRun(context: Context, claim: Claim): Run | undefined {
  const standing = standingOf(context, claim);
  if (standing.is !== 'queued') return undefined;
  const { open, failed } = checkDependencies(context, claim.after, standing.run.attempt.waived);
  return open.length + failed.length === 0 ? standing.run : undefined;
}

/** Working runs that have no claim: Python Arka's, and any that a damaged list has lost. */
function countUnlisted(context: Context, claims: Claim[]): number {
  return activeSubagents(context, new Set(claims.map(({ id }) => id))).filter(isWorking).length;
}

export interface Shares {
  /** The runs whose wait is over and that may go on. */
  returning: Claim[];
  /** The queued runs that may start. */
  starting: Claim[];
  /** By run id, why this process cannot start a run whose turn has come. */
  passedOver: Map<string, string>;
  /** The slots that are left after those. */
  free: number;
}

/** Shares out the free slots: first to runs that gave theirs up, then to the queue, oldest first. */
export function shareSlots(context: Context, claims: Claim[]): Shares {
  const shares: Shares = { returning: [], starting: [], passedOver: new Map(), free: context.settings.subagents.max };
  const aside: Claim[] = [];
  const queue: Claim[] = [];
  for (const claim of claims) {
    const standing = claim.state === 'queued' ? undefined : standingOf(context, claim);
    if (!standing || standing.is === 'queued') queue.push(claim);
    else if (standing.is === 'aside') {
      aside.push(claim);
      if (wantsSlotBack(standing.run)) shares.returning.push(claim);
    } else if (standing.is !== 'over') shares.free--;
  }
  if (shares.free > 0) shares.free -= countUnlisted(context, claims);
  shares.returning.splice(Math.max(0, shares.free));
  shares.free -= shares.returning.length;
  for (const claim of aside.length < MOST_WAITING ? queue : []) {
    if (shares.free <= 0) break;
    const run = readyRun(context, claim);
    const reason = run && reasonToPassOver(context.settings, run);
    if (reason) shares.passedOver.set(claim.id, reason);
    if (!run || reason) continue;
    shares.starting.push(claim);
    shares.free--;
  }
  return shares;
}
