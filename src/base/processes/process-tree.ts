import { readFileSync } from 'node:fs';
import { namesIn } from '../files/files.ts';
import { orUndefined } from '../refusal.ts';
import { waitUntil } from '../wait.ts';
import { limitMarkTest, setLimitMark } from './limit-mark.ts';
import {
  identify,
  isAlive,
  type ProcessIdentity,
  procStat,
  psOutput,
  secondsBetween,
  signalProcess,
} from './process-identity.ts';

// Every program that Arka starts for a job has the job's name in its environment, its *mark*, and hands it on to its
// children. So they can be found after their parent has died, or after they have left its process group.

export const JOB_VARIABLE = 'ARKA_JOB';

const GRACE_MS = 2000;
const SWEEPS = 5;
/** PIDs are assumed not to wrap around within this time. */
const REUSE_SECONDS = 10;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  environment: string;
}

/** NUL-separated. Empty off Linux, for another user's process, and for one that hides it, as ssh-agent does. */
export function environmentOf(pid: number | string): string {
  return orUndefined(() => readFileSync(`/proc/${pid}/environ`, 'utf8')) ?? '';
}

function rowsFromProc(): ProcessRow[] {
  return namesIn('/proc').flatMap((name) => {
    // The read fails for a process that the system hides from this user.
    const stat = /^\d+$/.test(name) && orUndefined(() => procStat(name));
    if (!stat) return [];
    return [{ pid: Number(name), parent: Number(stat[1]), group: Number(stat[2]), environment: environmentOf(name) }];
  });
}

export function rowsFromPs(): ProcessRow[] {
  return psOutput(['axeww', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=', '-o', 'command='])
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, group, environment = ''] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s(.*)$/.exec(line) ?? [];
      return pid ? [{ pid: Number(pid), parent: Number(parent), group: Number(group), environment }] : [];
    });
}

export function isPartOf(job: string): boolean {
  return process.env[JOB_VARIABLE]?.startsWith(`${job}.`) ?? false;
}

let isMarked = false;

/**
 * Also marks this process's future children with an rlimit (see limit-mark.ts). A process can carry only one such mark:
 * that of its first job, or of the job that started it.
 */
export function markJob(job: string): void {
  if (!isMarked && !process.env[JOB_VARIABLE]) setLimitMark(job);
  isMarked = true;
}

/**
 * Processes that have daemonised and cleared their environment, so that only the rlimit mark is left. Arka's workers
 * and services inherit that mark too, but are not part of the job, and neither are their children.
 */
function daemonsOf(job: string, rows: ProcessRow[]): Set<ProcessRow> {
  const hasMark = limitMarkTest(job);
  const unnamed = rows.filter(({ environment }) => !/ARKA_(?:JOB|START_FOLDER)=/.test(environment));
  return new Set(unnamed.filter(({ pid, parent }) => hasMark(pid) && !hasMark(parent)));
}

function processRows(): ProcessRow[] {
  return process.platform === 'linux' ? rowsFromProc() : rowsFromPs();
}

/** What is known of a job besides its mark. */
export interface JobHints {
  /** A process group that is certainly the job's. */
  group?: number;
  /** Processes that were recorded as the job's. Their PIDs may have been reused since. */
  known?: ProcessIdentity[];
  /** The group of the job's owner. It may hold the script or the pipeline that started it, so it is not ended whole. */
  sharedGroup?: number;
}

/** Whether `row` is a known process, or is in the group of one that has exited and started at about the same time. */
function isKnown(row: ProcessRow, known: ProcessIdentity[]): boolean {
  return known.some((recorded) => {
    if (row.pid === recorded.pid) return isAlive(recorded);
    const member = row.group === recorded.pid && !identify(recorded.pid) && identify(row.pid);
    return member && Math.abs(secondsBetween(recorded, member)) < REUSE_SECONDS;
  });
}

/** The processes of `job` and of the jobs named `job.anything`, with their children and process groups. */
export function jobProcesses(job: string, rows: ProcessRow[] = processRows(), hints: JobHints = {}): ProcessIdentity[] {
  const recorded = rows.filter((row) => isKnown(row, hints.known ?? []));
  const daemons = daemonsOf(job, rows);
  const pids = new Set<number>();
  const groups = new Set([hints.group, ...recorded.map((row) => row.group)]);
  const ownGroup = rows.find((row) => row.pid === process.pid)?.group;
  const mark = `${JOB_VARIABLE}=${job}.`;
  // Each match may bring in children and group members, so repeat until a pass adds none.
  for (let found = -1; found !== pids.size; ) {
    found = pids.size;
    for (const row of rows) {
      if (row.group === ownGroup) continue;
      const isMember = groups.has(row.group) && row.group !== hints.sharedGroup;
      if (row.environment.includes(mark) || daemons.has(row) || pids.has(row.parent) || isMember) {
        pids.add(row.pid);
        groups.add(row.group);
      }
    }
  }
  return [...pids].flatMap((pid) => identify(pid) ?? []);
}

/** A job's current processes. `before` must be recent, so that its process group ids cannot have been reused. */
export function snapshotJob(job: string, before: ProcessIdentity[]): ProcessIdentity[] {
  // A worker or a service that one of the job's programs has started is meant to outlive it.
  const isOwnJob = ({ environment }: ProcessRow): boolean =>
    environment.includes('ARKA_START_FOLDER=') && !environment.includes(`${JOB_VARIABLE}=`);
  const rows = processRows().filter((row) => row.pid === process.pid || !isOwnJob(row));
  const leaders = new Set(before.map(({ pid }) => pid));
  const members = rows.filter(({ group }) => leaders.has(group)).flatMap(({ pid }) => identify(pid) ?? []);
  return jobProcesses(job, rows, { known: [...before, ...members] });
}

/** The other processes that were started with `setting`, which is `NAME=value` or the start of that. */
export function processesWith(setting: string): ProcessIdentity[] {
  const rows = processRows().filter(({ pid, environment }) => pid !== process.pid && environment.includes(setting));
  return rows.flatMap(({ pid }) => identify(pid) ?? []);
}

/** SIGTERM, a short wait, then SIGKILL. */
export async function endProcesses(targets: ProcessIdentity[], graceMs: number = GRACE_MS): Promise<void> {
  const allGone = (): boolean => !targets.some(isAlive);
  for (const target of targets) signalProcess(target, 'SIGTERM');
  if (await waitUntil(allGone, graceMs)) return;
  for (const target of targets) signalProcess(target, 'SIGKILL');
  await waitUntil(allGone, GRACE_MS);
}

/** False for a process under sudo, whose EPERM must not stop the rest from being killed. */
function maySignal({ pid }: ProcessIdentity): boolean {
  return orUndefined(() => process.kill(pid, 0)) ?? false;
}

/** Ends all that a job started. Later sweeps catch what was forked while the first was being ended. */
export async function endJob(job: string, hints: JobHints = {}): Promise<void> {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const targets = jobProcesses(job, processRows(), sweep === 0 ? hints : { ...hints, group: undefined }).filter(
      maySignal,
    );
    if (targets.length === 0) return;
    await endProcesses(targets, sweep === 0 ? GRACE_MS : 0);
  }
}
