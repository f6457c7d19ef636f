import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';

const EMPTY_LIST_BYTES = '[]'.length;

/**
 * Does what killed workers left undone: ends what they started, records lost runs, posts results that are due,
 * starts queued runs, and takes back half an apply. Each front end calls it before its own work, which it never fails:
 * what cannot be mended stays for the next caller, and `arka doctor` names it. With nothing at work it loads nothing.
 */
export async function mendRuns(context: Context): Promise<void> {
  try {
    const { jobs, subagents } = context.settings.paths;
    if (namesIn(jobs).length > 0) await (await import('../../base/processes/job-record.ts')).endLostJobs(context);
    const listBytes = statSync(join(subagents, '.open-runs'), { throwIfNoEntry: false })?.size ?? 0;
    if (listBytes > EMPTY_LIST_BYTES) await (await import('./settle-run.ts')).settleOpenRuns(context);
    if (existsSync(join(subagents, '.applying')))
      await (await import('../isolation/review-lock.ts')).mendReview(context);
  } catch {
    // It stays for the next caller.
  }
}
