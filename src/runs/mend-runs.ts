import type { Context } from '../base/context.ts';
import { readClaims } from './open-runs.ts';

/**
 * Records lost runs, ends what they started, and delivers results that are due. Every writer calls it first.
 * It never fails the caller's own work: what it cannot mend stays for the next writer, and `arka doctor` names it.
 * The runs in `ids` are seen to even if the list of open runs, damaged or left behind by a copy, has forgotten them.
 */
export async function mendRuns(context: Context, ids: string[] = []): Promise<void> {
  try {
    const claims = readClaims(context.settings.paths.subagents);
    if (claims.length === 0 && ids.length === 0) return;
    const { settleClaim, settleRun } = await import('./settle-run.ts');
    const forgotten = ids.filter((id) => !claims.some((claim) => claim.id === id));
    await Promise.allSettled([
      ...claims.map((claim) => settleClaim(context, claim)),
      ...forgotten.map((id) => settleRun(context, id)),
    ]);
  } catch {
    // See above.
  }
}
