import { statSync } from 'node:fs';
import { type Context, reloadContext, withSubagents } from '../../base/context.ts';
import { damageRefusal } from '../../base/files/damage.ts';
import { terminationSignal } from '../../base/processes/background-job.ts';
import { claimService, readService, releaseService } from '../../base/processes/service-file.ts';
import { explain, isRefusal, orUndefined } from '../../base/refusal.ts';
import { mendRuns } from '../../runs/ending/mend-runs.ts';
import { mendReports } from '../reports/mend-reports.ts';
import { runDueRoutines } from './run-due-routines.ts';

/** Timers pause while the machine sleeps, so the wait for a slot polls the clock. */
const POLL_MS = 1000;
/** A round rereads the settings and Python Arka's timers, so there is one this often even with nothing due. */
const IDLE_ROUND_SECONDS = 30;

/** Lines about a `run` are unbounded in number, and are in the routines log too, so a caller may drop them. */
export type Say = (line: string, about?: 'run') => void;

function fileStamp(path: string): string {
  const stats = orUndefined(() => statSync(path));
  return `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
}

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  const { setTimeout } = process.getBuiltinModule('node:timers/promises');
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}

/** Keeps this process registered as the scheduler, even if the cache folder changes or the PID file is deleted. */
async function keepClaim(before: Context, context: Context): Promise<void> {
  const old = before.settings.paths.cache;
  const { cache } = context.settings.paths;
  const service = readService(cache, 'scheduler');
  if (service.state !== 'running' || service.pid !== process.pid) await claimService(cache, 'scheduler', context.now());
  if (old !== cache) await releaseService(old, 'scheduler');
}

/** Changes when the routines or the settings do. */
function watchedStamp({ settings: { paths } }: Context): string {
  return [paths.routines, `${paths.config}/.env`].map(fileStamp).join();
}

/** The process behind `arka routines serve`. When it is stopped, runs under way go on in their own processes. */
export async function serveRoutines(first: Context, say: Say): Promise<void> {
  process.title = 'arka routines serve';
  const signal = terminationSignal();
  let context = withSubagents(first);
  await keepClaim(context, context);
  say(`Scheduler started (pid ${process.pid}) on ${context.settings.paths.routines}`);
  let trouble: string | undefined;
  const report = (current: string | undefined): void => {
    if (current !== trouble) say(current ?? 'All is well again.');
    trouble = current;
  };
  try {
    while (!signal.aborted) {
      const seen = watchedStamp(context);
      const began = context.now();
      let next = began + IDLE_ROUND_SECONDS;
      try {
        const reloaded = withSubagents(reloadContext(context));
        await keepClaim(context, reloaded);
        context = reloaded;
        const round = await runDueRoutines(context);
        for (const line of round.news) say(line, 'run');
        report(round.damage && damageRefusal(round.damage).message);
        next = Math.min(next, round.next);
      } catch (error) {
        // Another process has become the scheduler.
        if (isRefusal(error, 'conflict')) throw error;
        report(`Waiting, since ${explain(error).message}`);
      }
      // A clock that was set back also calls for a new round.
      const isRoundDue = (): boolean =>
        context.now() >= next || context.now() < began || watchedStamp(context) !== seen;
      do {
        await mendRuns(context);
        await mendReports(context);
        await pause(Math.max(10, Math.min(POLL_MS, (next - context.now()) * 1000)), signal);
      } while (!signal.aborted && !isRoundDue());
    }
  } finally {
    await releaseService(context.settings.paths.cache, 'scheduler');
  }
  say('Scheduler stopped.');
}
