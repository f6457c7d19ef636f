import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { namesIn } from '../../base/files/files.ts';

const EMPTY_LIST_BYTES = '[]'.length;

/**
 * Cleans up after killed workers: ends their processes, records lost runs, posts due results, starts queued runs and
 * rolls back an interrupted apply. Every front end calls it first, so it imports only what it needs and never throws.
 * What it cannot mend is left for the next caller, and `arka doctor` reports it.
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
