import { readClaims } from '../../system/open-runs.ts';
import type { Context } from '../context.ts';

/**
 * Records lost runs, ends what they started, and delivers results that are due. Every writer calls it first.
 * It never fails the caller's own work: what it cannot mend stays for the next writer, and `arka doctor` names it.
 */
export async function mendRuns(context: Context): Promise<void> {
  try {
    const claims = readClaims(context.settings.paths.subagents);
    if (claims.length === 0) return;
    const { settleClaim } = await import('./settle-run.ts');
    await Promise.allSettled(claims.map((claim) => settleClaim(context, claim)));
  } catch {
    // See above.
  }
}
