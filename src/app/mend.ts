import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../base/context.ts';
import { namesIn, PRIVATE_FILE } from '../base/files/files.ts';
import { mendReports } from '../routines/reports/mend-reports.ts';
import { mendRuns } from '../runs/ending/mend-runs.ts';
import { mendInbox } from '../webhook/inbox/mend-inbox.ts';

async function mendFiles({ settings }: Context): Promise<void> {
  const { rewrites } = settings.paths;
  if (namesIn(rewrites).length > 0) (await import('../agents/tools/files/rewrite-journal.ts')).mendRewrites(rewrites);
}

/**
 * Marks as private the sub-agent results that 0.1.0 stored in guest chats. This reads every chat, so it runs only once,
 * and only if a sub-agent has ever been run.
 */
async function upgradeChats(context: Context): Promise<void> {
  const { cache, subagents } = context.settings.paths;
  const done = join(cache, '.results-hidden');
  if (existsSync(done) || !existsSync(join(subagents, '.open-runs'))) return;
  await (await import('../chats/upkeep/hide-old-results.ts')).hideOldResults(context);
  writeFileSync(done, '', { mode: PRIVATE_FILE });
}

/** Recovers what killed workers and servers left unfinished. Front ends call it before their own work. Never throws. */
export async function mend(context: Context): Promise<void> {
  // What fails is tried again by the next caller.
  await mendFiles(context).catch(() => {});
  await upgradeChats(context).catch(() => {});
  await mendInbox(context);
  await mendRuns(context);
  await mendReports(context);
}
