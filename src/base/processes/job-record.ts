import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../context.ts';
import { namesIn } from '../files/files.ts';
import { readJson, saveJson } from '../files/json-file.ts';
import { orUndefined } from '../refusal.ts';
import { identify, identitySchema, isAlive, ownGroup, type ProcessIdentity, thisProcess } from './process-identity.ts';
import { endJob, isPartOf, markJob, snapshotJob } from './process-tree.ts';

// macOS has no rlimit mark (limit-mark.ts), and hides the environment of system programs. So a job also records its
// processes' PIDs and start times, for cleaning up after its owner is killed.

const recordSchema = v.object({
  owner: identitySchema,
  group: v.optional(v.number()),
  processes: v.array(identitySchema),
});

const SNAPSHOT_MS = 2000;

const recordPath = ({ settings }: Context, job: string): string => join(settings.paths.jobs, job);

/** No fsync, since the processes would not survive a power cut either. */
function writeRecord(context: Context, job: string, processes: ProcessIdentity[]): void {
  saveJson(recordPath(context, job), { owner: thisProcess(), group: ownGroup(), processes }, { flush: false });
}

function removeRecord(context: Context, job: string): void {
  const { jobs } = context.settings.paths;
  const halfWritten = namesIn(jobs, '.new').filter((name) => name.replace(/\.\d+\.new$/, '') === job);
  for (const name of [...halfWritten, job]) rmSync(join(jobs, name), { force: true });
}

/**
 * Records every child spawned during `work` as part of `job`, which `work` can end. The process must do no unrelated
 * work meanwhile.
 */
export async function withJobRecord<T>(
  context: Context,
  job: string,
  work: (end: () => Promise<void>) => Promise<T>,
): Promise<T> {
  let processes: ProcessIdentity[] = [];
  let hasChildren = false;
  let recording = true;
  const update = (find: () => ProcessIdentity[]): void => {
    try {
      const found = recording ? find() : processes;
      if (JSON.stringify(found) === JSON.stringify(processes)) return;
      processes = found;
      writeRecord(context, job, found);
    } catch {
      // Best effort: ARKA_JOB still identifies most of the processes.
    }
  };
  const snapshot = (): void => update(() => (processes.length > 0 ? snapshotJob(job, processes) : []));
  // This diagnostics channel reports every child just before it starts, including those that libraries spawn.
  const onChild = (message: unknown): void => {
    markJob(job);
    hasChildren = true;
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      // A worker for the next queued job, which must outlive this one.
      if (child.spawnargs[1] === context.program && child.spawnargs[2] === 'worker') return;
      const pid = child.pid ?? 0;
      // A child that has already exited has no start time. The snapshot on exit finds any processes that it left.
      update(() => [...processes, identify(pid) ?? { pid, start: '' }]);
      // A snapshot reads every process of the machine, so it is skipped when the child's group has no member left.
      child.once('exit', () => orUndefined(() => process.kill(-pid, 0)) && snapshot());
    });
  };
  subscribe('child_process', onChild);
  const timer = setInterval(snapshot, SNAPSHOT_MS).unref();
  try {
    return await work(async () => {
      if (hasChildren) await endJob(job, { known: processes });
    });
  } finally {
    recording = false;
    clearInterval(timer);
    unsubscribe('child_process', onChild);
    // One that stays is removed with the lost jobs.
    orUndefined(() => removeRecord(context, job));
  }
}

/** Ends all that a job started, by its mark and by its record. */
export async function endRecordedJob(context: Context, job: string): Promise<void> {
  const record = readJson(recordPath(context, job), recordSchema, 0).value;
  await endJob(job, { known: record?.processes, sharedGroup: record?.group });
  removeRecord(context, job);
}

/** Ends what is left of the jobs whose owners were killed. */
export async function endLostJobs(context: Context): Promise<void> {
  const jobs = namesIn(context.settings.paths.jobs).filter((name) => !name.endsWith('.new'));
  const lost = jobs.filter((job) => {
    const { value, damage } = readJson(recordPath(context, job), recordSchema, 0);
    // Skip a job that this process is part of, or it would kill itself halfway through.
    return (damage || (value && !isAlive(value.owner))) && !isPartOf(job);
  });
  await Promise.all(lost.map((job) => endRecordedJob(context, job)));
}
