import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../base/context.ts';

const EMPTY_LIST_BYTES = '[]'.length;

/**
 * Does what killed workers left undone: records lost runs, ends what they started, posts results that are due, and
 * starts queued runs. Each front end calls it before its own work, which it never fails: what cannot be mended stays
 * for the next caller, and `arka doctor` names it. With no run open it loads nothing.
 */
export async function mendRuns(context: Context): Promise<void> {
  try {
    if (statSync(join(context.settings.paths.subagents, '.open-runs')).size <= EMPTY_LIST_BYTES) return;
    await (await import('./settle-run.ts')).settleOpenRuns(context);
  } catch {
    // See above.
  }
}
