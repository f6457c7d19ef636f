import { type Context, createContext, reloadContext, withSubagents } from '../../base/context.ts';
import type { Job } from '../../base/processes/background-job.ts';
import { withJobRecord } from '../../base/processes/job-record.ts';
import { orUndefined } from '../../base/refusal.ts';
import { finishRun } from '../ending/finish-run.ts';
import { mendRuns } from '../ending/mend-runs.ts';
import { settleRun } from '../ending/settle-run.ts';
import { updateRun } from '../record/run-store.ts';
import { inPhase, jobOf } from '../run.ts';
import { failure } from './live-attempt.ts';
import { workAttempt } from './work-attempt.ts';

/** The worker's entry point: runs the attempt, posts its result and starts the next queued run. */
export async function runSubagent(context: Context, { name: id, terminated }: Job): Promise<void> {
  const { subagents } = context.settings;
  const now = context.now();
  const run = await updateRun(context, id, (stored) => {
    if (stored.phase !== 'starting' || stored.attempt.worker?.pid !== process.pid) return undefined;
    const { cancel_requested, attempt } = stored;
    const deadline = now + (attempt.timeout ?? subagents.timeout);
    return inPhase(stored, { phase: 'running', status: 'running', started: now, deadline, cancel_requested });
  });
  if (run?.phase !== 'running' || run.attempt.worker?.pid !== process.pid) return;
  await withJobRecord(context, jobOf(run), async () => {
    const working = run.isolation ? withoutGitVariables(context) : context;
    await finishRun(context, run, await workAttempt(working, run, terminated).catch(failure));
  });
  await settleRun(context, id).catch(() => {});
  await mendRuns(withLatestSettings(context));
}

/**
 * A run spawned from a git hook inherits GIT_DIR and the like, which would point git in the copy at the person's
 * repository.
 */
function withoutGitVariables(context: Context): Context {
  const all = Object.entries(context.settings.processEnv);
  const kept = all.filter(
    ([name]) => !/^GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/.test(name),
  );
  return kept.length === all.length ? context : createContext(Object.fromEntries(kept), context.program);
}

/** SUBAGENT_MAX may have been changed during a long run. */
function withLatestSettings(context: Context): Context {
  const reloaded = orUndefined(() => withSubagents(reloadContext(context)));
  return reloaded?.settings.paths.subagents === context.settings.paths.subagents ? reloaded : context;
}
