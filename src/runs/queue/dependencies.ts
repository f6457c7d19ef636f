import type { Context } from '../../base/context.ts';
import { lookAtRun } from '../read-subagent.ts';
import { isActive, type Run } from '../run.ts';

const FATES = { error: 'failed', timed_out: 'timed out', cancelled: 'was cancelled', lost: 'was lost' } as const;

export interface Dependencies {
  /** The runs that have yet to end. */
  open: string[];
  /** Those that ended badly, or are gone. */
  failed: { id: string; fate: string }[];
}

/** The state of the runs that a queued run is to start after. Failures of those in `waived` are ignored. */
export function checkDependencies(context: Context, ids: string[] = [], waived: string[] = []): Dependencies {
  const found: Dependencies = { open: [], failed: [] };
  for (const id of ids) {
    const run = lookAtRun(context, id).value;
    if (run && isActive(run)) found.open.push(id);
    else if (run?.status !== 'done' && !waived.includes(id)) found.failed.push({ id, fate: fateOf(run) });
  }
  return found;
}

/**
 * The isolated runs among `ids` whose changes are not yet applied or discarded, including any that has been resumed.
 */
export function awaitingReview(context: Context, ids: string[] = []): Run[] {
  const runs = ids.flatMap((id) => lookAtRun(context, id).value ?? []);
  return runs.filter(({ isolation, changes }) => isolation && changes?.review === 'pending');
}

export function fateOf(run: Run | undefined): string {
  if (!run) return 'is gone';
  return isActive(run) ? 'has been resumed since' : FATES[run.outcome ?? 'error'];
}

/** Why a run with these dependencies needs a person, if it does. */
export function reasonToHold({ failed }: Dependencies): string | undefined {
  return failed.map(({ id, fate }) => `sub-agent ${id} ${fate}`).join(', and ') || undefined;
}
