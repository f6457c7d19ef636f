import type { Context } from '../../base/context.ts';
import { type Job, startJob } from '../../base/processes/background-job.ts';
import { type ProcessIdentity, thisProcess } from '../../base/processes/process-identity.ts';
import { explain, isRefusal } from '../../base/refusal.ts';
import { parseGrants } from '../../gates/approval.ts';
import { recordActivity } from '../../heartbeat/record-activity.ts';
import { spawnSubagent } from '../../runs/spawn-subagent.ts';
import { admitAction } from '../admit-action.ts';
import { readRoutine } from '../list-routines.ts';
import { destinationOf } from '../reports/destination.ts';
import { mendReports } from '../reports/mend-reports.ts';
import { maskedRoutine, type Routine } from '../routine.ts';
import { agentTask } from '../routine-action.ts';
import { agentNamesOf, routineFolder } from '../routine-options.ts';
import { isAddedByPerson } from '../state/state-store.ts';
import { beginRun, logRoutine, recordRun } from './record-run.ts';
import type { Command } from './run-command.ts';
import { type CommandEnd, runCommand, type Watcher } from './run-command.ts';

/** A sub-agent that has been spawned, or a command that the caller is to run. */
type Started = { runId: string } | ({ runId?: undefined } & Command);

async function recordRefusal(context: Context, id: string, job: string, error: unknown): Promise<void> {
  const outcome = isRefusal(error, 'blocked') ? 'blocked' : 'failed';
  const { message } = explain(error);
  await recordRun(context, id, job, { outcome, detail: message });
  await logRoutine(context, id, `${outcome}: ${message}`);
  await mendReports(context);
}

async function startAction(context: Context, routine: Routine, job: string): Promise<Started> {
  const work = admitAction(context, routine.action);
  const cwd = routineFolder(context, routine);
  if (routine.to) destinationOf(context, routine.to);
  if (work.task === undefined) return { id: routine.id, job, cwd, ...work };
  const run = await spawnSubagent(context, {
    task: work.task,
    cwd,
    allow: parseGrants(routine.allow ?? []),
    asker: isAddedByPerson(context, routine) ? 'person' : 'program',
    chosen: agentNamesOf(routine),
    isolate: routine.isolate ?? undefined,
    routineId: routine.id,
    queue: true,
    send: Boolean(routine.to),
  });
  return { runId: run.id };
}

/** A refusal is also recorded as the routine's last outcome, since often nobody is there to read it. */
async function start(context: Context, routine: Routine, owner: ProcessIdentity): Promise<Started> {
  const { id, action } = routine;
  const job = await beginRun(context, routine, owner);
  const started = await startAction(context, routine, job).catch(async (error) => {
    await recordRefusal(context, id, job, error);
    throw error;
  });
  if (started.runId) await recordRun(context, id, job, { outcome: 'running', runId: started.runId });
  await logRoutine(context, id, `started${started.runId ? ` sub-agent ${started.runId}` : ''}: ${action}`);
  await recordActivity(context, 'routine.run', 'routines');
  // A quick run may have ended before its id was noted.
  if (started.runId) await mendReports(context);
  return started;
}

async function remind(context: Context, routine: Routine): Promise<CommandEnd & { runId?: undefined }> {
  await beginRun(context, routine, thisProcess());
  await logRoutine(context, routine.id, 'reminded');
  await mendReports(context);
  return { exitCode: 0 };
}

/** Runs a routine now, enabled or not. A task returns its sub-agent at once, and a command is awaited. */
export async function runRoutine(
  context: Context,
  id: string,
  watcher: Watcher & { onStart?(routine: Routine): void } = {},
): Promise<{ runId: string } | ({ runId?: undefined } & CommandEnd)> {
  const routine = readRoutine(context, id);
  if (routine.reminder) return remind(context, routine);
  const started = await start(context, routine, thisProcess());
  watcher.onStart?.(maskedRoutine(routine, context.settings.secrets));
  return started.runId === undefined ? runCommand(context, started, watcher) : started;
}

/** Starts a routine in a process that outlives this one. Refusals are still thrown here. */
export async function runRoutineInBackground(context: Context, id: string): Promise<{ runId?: string }> {
  const routine = readRoutine(context, id);
  if (routine.reminder) return remind(context, routine);
  if (agentTask(routine.action) !== undefined) return { runId: (await start(context, routine, thisProcess())).runId };
  await startJob(context, { kind: 'routine', name: id }, (worker) => start(context, routine, worker));
  return {};
}

/** The worker's half of `runRoutineInBackground`. It has no order if the run was refused. */
export async function runOrderedCommand(context: Context, { order, terminated }: Job<Command>): Promise<void> {
  if (order) await runCommand(context, order, { signal: terminated });
}
