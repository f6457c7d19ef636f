import { readFileSync } from 'node:fs';
import { namesIn } from '../files/files.ts';
import { waitUntil } from '../wait.ts';
import { identify, isAlive, type ProcessIdentity, procStat, psOutput, signalProcess } from './process-identity.ts';

// Every program that Arka starts for a job carries the job's name in its environment, and hands it on to its
// children. So they can be found after their parent has died, or after they have left its process group.

export const JOB_VARIABLE = 'ARKA_JOB';

const GRACE_MS = 2000;
const SWEEPS = 5;

interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  environment: string;
}

function rowsFromProc(): ProcessRow[] {
  return namesIn('/proc').flatMap((name) => {
    try {
      const stat = /^\d+$/.test(name) && procStat(name);
      if (!stat) return [];
      const environment = readFileSync(`/proc/${name}/environ`, 'utf8');
      return [{ pid: Number(name), parent: Number(stat[1]), group: Number(stat[2]), environment }];
    } catch {
      return []; // Another user's, or just ended.
    }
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

function processRows(): ProcessRow[] {
  return process.platform === 'linux' ? rowsFromProc() : rowsFromPs();
}

/**
 * The processes of `job` and of the jobs named `job.anything`, with their children and process groups.
 * A `group` that is known to be the job's also finds a program that has cleared its environment.
 */
export function jobProcesses(job: string, rows: ProcessRow[] = processRows(), group?: number): ProcessIdentity[] {
  const pids = new Set<number>();
  const groups = new Set([group]);
  const ownGroup = rows.find((row) => row.pid === process.pid)?.group;
  const mark = `${JOB_VARIABLE}=${job}.`;
  for (let known = -1; known !== pids.size; ) {
    known = pids.size;
    for (const row of rows) {
      if (row.group === ownGroup) continue;
      if (row.environment.includes(mark) || pids.has(row.parent) || groups.has(row.group)) {
        pids.add(row.pid);
        groups.add(row.group);
      }
    }
  }
  return [...pids].flatMap((pid) => identify(pid) ?? []);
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

/** False for what runs under sudo, which must not keep the rest from being ended. */
function maySignal({ pid }: ProcessIdentity): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Ends all that a job started. Later sweeps catch what was forked while the first was being ended. */
export async function endJob(job: string, group?: number): Promise<void> {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const targets = jobProcesses(job, processRows(), sweep === 0 ? group : undefined).filter(maySignal);
    if (targets.length === 0) return;
    await endProcesses(targets, sweep === 0 ? GRACE_MS : 0);
  }
}
