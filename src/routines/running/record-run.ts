import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { appendToLog } from '../../base/files/event-log.ts';
import { endRecordedJob } from '../../base/processes/job-record.ts';
import type { ProcessIdentity } from '../../base/processes/process-identity.ts';
import { Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import { harmless, oneLine, randomId } from '../../base/text.ts';
import { localStamp } from '../../base/time.ts';
import { ROUTINE_JOB } from '../../gates/person.ts';
import type { Routine } from '../routine.ts';
import { isRunning } from '../state/past-runs.ts';
import { type StoredRun, withNewRun } from '../state/routine-state.ts';
import { updateStates } from '../state/state-store.ts';

export const ROUTINE_LOG_BYTES = 1024 * 1024;

/** Adds an entry to the routines log. Never throws. */
export async function logRoutine({ settings, now }: Context, id: string, text: string, output = ''): Promise<void> {
  const lines = output ? output.split('\n').map((line) => `  ${line}\n`) : [];
  const entry = `[${localStamp(now())}] ${oneLine(`${id}: ${text}`)}\n${lines.join('')}`;
  const path = join(settings.paths.cache, 'arka_routines.log');
  await appendToLog(path, harmless(masked(entry, settings.secrets)), ROUTINE_LOG_BYTES).catch(() => {});
}

/**
 * Records a run as begun by `owner`, and returns its job name. Refuses if one is under way. The same write clears
 * `owed`, so a kill at any point cannot make a slot run twice.
 */
export async function beginRun(context: Context, routine: Routine, owner: ProcessIdentity): Promise<string> {
  const { id, to, reminder } = routine;
  const job = ROUTINE_JOB + randomId();
  const report = to ? { to, key: job, text: reminder ? `Reminder: ${reminder}` : undefined } : undefined;
  // A reminder consists only of its report, so it is recorded as done in this same write.
  const begun = reminder ? { outcome: 'done' as const } : { outcome: 'running' as const, owner, job };
  const previous = await updateStates(context, (states) => {
    const state = states.get(id) ?? { id };
    if (isRunning(context, state)) {
      const runId = state.last?.runId;
      const hint = `Wait for it to end, or stop it: ${runId ? `subagent cancel ${runId}` : `kill ${state.last?.owner?.pid}`}`;
      throw new Refusal('conflict', `routine ${id} is still running`, hint);
    }
    states.set(id, withNewRun(state, { ts: context.now(), ...begun, report }));
    return state.last;
  });
  // If the previous run's process was killed, its command may still be running.
  if (previous?.outcome === 'running' && previous.job && !previous.runId) await endRecordedJob(context, previous.job);
  return job;
}

/** Updates the run of `job`. `text` is for its report. Nothing is written if the routine has been removed. */
export function recordRun(
  context: Context,
  id: string,
  job: string,
  news: Pick<StoredRun, 'outcome' | 'detail' | 'runId'>,
  text?: string,
): Promise<void> {
  return updateStates(context, (states) => {
    const state = states.get(id);
    if (state?.last?.job !== job) return;
    const { ts, report } = state.last;
    states.set(id, { ...state, last: { ts, ...news, report: report && { ...report, text } } });
  });
}
