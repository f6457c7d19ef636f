import type { ChildProcess } from 'node:child_process';
import type { Context } from '../../base/context.ts';
import { launchWorker, releaseWorker } from '../../base/processes/background-job.ts';
import { readRunRecord, updateRun } from '../record/run-store.ts';
import { inPhase, type Run, withAttempt } from '../run.ts';
import { type Claim, changeClaim } from './open-runs.ts';
import { shellOverrides } from './shell-variables.ts';

async function launchFor(context: Context, id: string): Promise<ChildProcess> {
  const { config, subagents: folder } = context.settings.paths;
  const queued = readRunRecord(folder, id).value;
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
 * Gives a queued attempt its worker, on a slot that this process has taken for it. Gives the run as it then stands.
 * `launched` is a worker that is already on its way.
 */
export async function startAttempt(context: Context, claim: Claim, launched?: ChildProcess): Promise<Run | undefined> {
  const folder = context.settings.paths.subagents;
  let run: Run | undefined;
  try {
    await releaseWorker(launched ?? (await launchFor(context, claim.id)), async (worker) => {
      run = await updateRun(folder, claim.id, context.now(), (stored) =>
        stored.phase === 'queued' && stored.attempt.number === claim.attempt
          ? inPhase(withAttempt(stored, { worker }), { phase: 'starting', status: 'pending' })
          : undefined,
      );
    });
  } catch (error) {
    await changeClaim(folder, claim, { state: 'queued' });
    throw error;
  }
  // A starter such as the dashboard lives on, and would hold the slot for good should the record be removed.
  const starter = run?.attempt.worker;
  if (starter) await changeClaim(folder, claim, { starter }).catch(() => {});
  return run;
}
