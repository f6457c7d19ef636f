import { statSync } from 'node:fs';
import { type Context, reloadContext, withSubagents } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import { claimService, readService, releaseService } from '../base/processes/service-file.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { mendRuns } from '../runs/ending/mend-runs.ts';
import { mendReports } from './reports/mend-reports.ts';
import { runDueRoutines } from './run-due-routines.ts';

/** Timers stand still while a machine sleeps, so the wait for a slot is made of short looks at the clock. */
const LOOK_MS = 1000;
/** Settings and Python's timers are read at each round, so one is held this often even with nothing due. */
const IDLE_ROUND_SECONDS = 30;

/** Lines about a `run` come without end, and are in the routines log as well. */
export type Say = (line: string, about?: 'run') => void;

function fileStamp(path: string): string {
  try {
    const { ino, ctimeMs, size } = statSync(path);
    return `${ino} ${ctimeMs} ${size}`;
  } catch {
    return ''; // The round says what is wrong with it.
  }
}

function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  const { setTimeout } = process.getBuiltinModule('node:timers/promises');
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}

/** Keeps the claim to be the one scheduler, through a change of cache folder or the loss of the file. */
async function keepClaim(before: Context, context: Context): Promise<void> {
  const [old, cache] = [before.settings.paths.cache, context.settings.paths.cache];
  const service = readService(cache, 'scheduler');
  if (service.state !== 'running' || service.pid !== process.pid) await claimService(cache, 'scheduler', context.now());
  if (old !== cache) await releaseService(old, 'scheduler');
}

/** Is the scheduler until `signal`. Runs that are under way then go on in their own processes. */
export async function serveRoutines(first: Context, signal: AbortSignal, say: Say): Promise<void> {
  let context = withSubagents(first);
  await keepClaim(context, context);
  say(`Scheduler started (pid ${process.pid}) on ${context.settings.paths.routines}`);
  let trouble: string | undefined;
  const report = (current: string | undefined): void => {
    if (current !== trouble) say(current ?? 'All is well again.');
    trouble = current;
  };
  const stamps = (): string => {
    const { routines, config } = context.settings.paths;
    return [routines, `${config}/.env`].map(fileStamp).join();
  };
  try {
    while (!signal.aborted) {
      const [seen, began] = [stamps(), context.now()];
      let next = began + IDLE_ROUND_SECONDS;
      try {
        const reloaded = reloadContext(context);
        await keepClaim(context, reloaded);
        context = reloaded;
        const round = await runDueRoutines(context);
        for (const line of round.news) say(line, 'run');
        report(round.damage && damageRefusal(round.damage).message);
        next = Math.min(next, round.next);
      } catch (error) {
        if (error instanceof Refusal && error.code === 'conflict') throw error;
        report(`Waiting, since ${explain(error).message}`);
      }
      do {
        await mendRuns(context);
        await mendReports(context);
        await pause(Math.max(10, Math.min(LOOK_MS, (next - context.now()) * 1000)), signal);
      } while (!signal.aborted && context.now() < next && context.now() >= began && stamps() === seen);
    }
  } finally {
    await releaseService(context.settings.paths.cache, 'scheduler');
  }
  say('Scheduler stopped.');
}
