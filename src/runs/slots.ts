import type { Context } from '../base/context.ts';
import { isAlive, type ProcessIdentity, thisProcess } from '../base/processes/process-identity.ts';
import { Refusal } from '../base/refusal.ts';
import { activeSubagents } from './list-subagents.ts';
import { type Claim, updateClaims } from './open-runs.ts';
import { lookAtRun } from './read-subagent.ts';
import { attemptOf, isActive } from './run.ts';

export function holdsSlot(context: Context, claim: Claim): boolean {
  // In this order: a starter that has just left has written the record first.
  const starting = isAlive(claim.starter);
  const run = lookAtRun(context, claim.id).value;
  return run && attemptOf(run) >= claim.attempt ? attemptOf(run) === claim.attempt && isActive(run) : starting;
}

/** Takes one of the SUBAGENT_MAX slots for an attempt, or refuses. */
export async function claimSlot(context: Context, id: string, attempt: number): Promise<void> {
  const { paths, subagents } = context.settings;
  const alreadyActive = activeSubagents(context).active.map((run) => run.id);
  await updateClaims(paths.subagents, (claims) => {
    const holders = claims.filter((claim) => holdsSlot(context, claim)).map((claim) => claim.id);
    const stillActive = alreadyActive.filter((other) => {
      const run = lookAtRun(context, other).value;
      return run && isActive(run);
    });
    const taken = new Set([...holders, ...stillActive]);
    if (taken.has(id)) throw new Refusal('conflict', `sub-agent ${id} is already running`);
    if (taken.size >= subagents.max) {
      const hint = 'Wait for one to end, stop one with `subagent cancel ID`, or raise SUBAGENT_MAX.';
      throw new Refusal('busy', `max concurrent sub-agents (${subagents.max}) reached`, hint);
    }
    const others = claims.filter((claim) => claim.id !== id || claim.attempt !== attempt);
    return [...others, { id, attempt, starter: thisProcess() }];
  });
}

/** A starter such as the dashboard lives on, and would hold the slot for good should the record be removed. */
export function handOverSlot(context: Context, id: string, attempt: number, worker: ProcessIdentity): Promise<void> {
  return updateClaims(context.settings.paths.subagents, (claims) =>
    claims.map((claim) => (claim.id === id && claim.attempt === attempt ? { ...claim, starter: worker } : claim)),
  );
}

/** Drops the claims that `isOver` picks, which it does under the lock. */
export function dropClaims(context: Context, isOver: (claim: Claim) => boolean): Promise<void> {
  return updateClaims(context.settings.paths.subagents, (claims) => claims.filter((claim) => !isOver(claim)));
}
