import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../context.ts';
import { namesIn } from '../files/files.ts';
import { readJson, saveJson } from '../files/json-file.ts';
import { identify, identitySchema, isAlive, type ProcessIdentity, thisProcess } from './process-identity.ts';
import { endJob, isPartOf, markJob, snapshotJob } from './process-tree.ts';

// macOS has no second mark, and hides ARKA_JOB on its own programs. So a job also records its processes and their start
// times, for the clean-up after a kill.

const recordSchema = v.object({ owner: identitySchema, processes: v.array(identitySchema) });

const SNAPSHOT_MS = 2000;

const recordPath = ({ settings }: Context, job: string): string => join(settings.paths.jobs, job);

/** Not flushed: what it tells of does not outlive the machine. */
function writeRecord(context: Context, job: string, processes: ProcessIdentity[]): void {
  saveJson(recordPath(context, job), { owner: thisProcess(), processes }, { flush: false });
}

function removeRecord(context: Context, job: string): void {
  const { jobs } = context.settings.paths;
  const halfWritten = namesIn(jobs, '.new').filter((name) => name.replace(/\.\d+\.new$/, '') === job);
  for (const name of [...halfWritten, job]) rmSync(join(jobs, name), { force: true });
}

/** Records, as `job`'s, every program that this process starts during `work`. It must do no other work meanwhile. */
export async function withJobRecord<T>(context: Context, job: string, work: () => Promise<T>): Promise<T> {
  markJob(job);
  let processes: ProcessIdentity[] = [];
  let recording = true;
  const update = (find: () => ProcessIdentity[]): void => {
    try {
      const found = recording ? find() : processes;
      if (JSON.stringify(found) === JSON.stringify(processes)) return;
      processes = found;
      writeRecord(context, job, found);
    } catch {
      // The job's mark still finds most of them, and the work matters more.
    }
  };
  const snapshot = (): void => update(() => (processes.length > 0 ? snapshotJob(job, processes) : []));
  // Node announces every child here, so those that libraries start are recorded too.
  const onChild = (message: unknown): void => {
    const child = (message as { process: ChildProcess }).process;
    child.once('spawn', () => {
      // Another job's worker, started because its turn has come.
      if (child.spawnargs[1] === context.program && child.spawnargs[2] === 'worker') return;
      const pid = child.pid ?? 0;
      // One that has already ended has no start time to read, and the snapshot at its exit finds what it left.
      update(() => [...processes, identify(pid) ?? { pid, start: '' }]);
      child.once('exit', snapshot);
    });
  };
  subscribe('child_process', onChild);
  const timer = setInterval(snapshot, SNAPSHOT_MS).unref();
  try {
    return await work();
  } finally {
    recording = false;
    clearInterval(timer);
    unsubscribe('child_process', onChild);
    removeRecord(context, job);
  }
}

/** Ends all that a job started, by its mark and by its record. */
export async function endRecordedJob(context: Context, job: string): Promise<void> {
  await endJob(job, { known: readJson(recordPath(context, job), recordSchema, 0).value?.processes });
  removeRecord(context, job);
}

/** Ends what is left of the jobs whose owners were killed. */
export async function endLostJobs(context: Context): Promise<void> {
  const jobs = namesIn(context.settings.paths.jobs).filter((name) => !name.endsWith('.new'));
  const lost = jobs.filter((job) => {
    const { value, damage } = readJson(recordPath(context, job), recordSchema, 0);
    // This process may itself be left over from that job, and would end itself halfway.
    return (damage || (value && !isAlive(value.owner))) && !isPartOf(job);
  });
  await Promise.all(lost.map((job) => endRecordedJob(context, job)));
}
