import type { ChildProcess } from 'node:child_process';
import type { Context } from '../../base/context.ts';
import { launchWorker, releaseWorker } from '../../base/processes/background-job.ts';
import { storedRun, updateRun } from '../record/run-store.ts';
import { inPhase, type Run, withAttempt } from '../run.ts';
import { type Claim, changeClaim } from './open-runs.ts';
import { shellOverrides } from './shell-variables.ts';

async function launchFor(context: Context, id: string): Promise<ChildProcess> {
  const { config, subagents: folder } = context.settings.paths;
  const queued = storedRun(context, id);
  const { config_dir = config, search_path } = queued?.attempt ?? {};
  // The worker must find the keys, settings and programs of whoever admitted the run.
  const env = {
    ...(queued && (await shellOverrides(context.settings, queued))),
    ...(config_dir !== config && { CONFIG_DIR: config_dir, SUBAGENT_DIR: folder }),
    ...(search_path && { PATH: search_path }),
  };
  return launchWorker(context, { kind: 'run', name: id, env });
}

/**
 * Starts the worker of a queued attempt, on a slot that this process has claimed, and returns the updated run. Pass
 * `launched` if the worker's process has already been spawned.
 */
export async function startAttempt(context: Context, claim: Claim, launched?: ChildProcess): Promise<Run | undefined> {
  const folder = context.settings.paths.subagents;
  let run: Run | undefined;
  try {
    await releaseWorker(launched ?? (await launchFor(context, claim.id)), async (worker) => {
      run = await updateRun(context, claim.id, (stored) =>
        stored.phase === 'queued' && stored.attempt.number === claim.attempt
          ? inPhase(withAttempt(stored, { worker }), { phase: 'starting', status: 'pending' })
          : undefined,
      );
    });
  } catch (error) {
    await changeClaim(folder, claim, { state: 'queued' });
    throw error;
  }
  // Hand the claim to the worker. A long-lived starter, such as the dashboard, would hold the slot if the record
  // vanished.
  const starter = run?.attempt.worker;
  if (starter) await changeClaim(folder, claim, { starter }).catch(() => {});
  return run;
}
