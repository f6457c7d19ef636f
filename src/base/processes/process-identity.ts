import { readFileSync } from 'node:fs';
import * as v from 'valibot';
import { errorCode } from '../refusal.ts';

/** PIDs are reused, so a process is identified by its PID and start time together. */
export const identitySchema = v.object({ pid: v.number(), start: v.string() });
export type ProcessIdentity = v.InferOutput<typeof identitySchema>;

export function pidExists(pid: number): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The fields of /proc/PID/stat from the state on, or undefined when the process is gone or a zombie. */
export function procStat(pid: number | string): string[] | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ESRCH') return undefined;
    throw error;
  }
}

/** Runs `ps`. child_process is loaded lazily, since most commands never need it. */
export function psOutput(args: string[]): string {
  const env = { PATH: '/bin:/usr/bin', TZ: 'UTC', LC_ALL: 'C' };
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout, error } = spawnSync('ps', args, { env, encoding: 'utf8', timeout: 10_000, maxBuffer: 2 ** 28 });
  if (error) throw error;
  return stdout;
}

let bootId: string | undefined;

function startFromProc(pid: number): string | undefined {
  const ticksSinceBoot = procStat(pid)?.[19];
  bootId ??= readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').slice(0, 8);
  return ticksSinceBoot && `${bootId}-${ticksSinceBoot}`;
}

export function startFromPs(pid: number): string | undefined {
  const [state, ...date] = psOutput(['-o', 'stat=', '-o', 'lstart=', '-p', String(pid)])
    .trim()
    .split(/\s+/);
  return state && !state.startsWith('Z') ? date.join('-').replaceAll(':', '') : undefined;
}

/** The difference between two start times. NaN if it is unknown, as across a reboot. */
export function secondsBetween(earlier: ProcessIdentity, later: ProcessIdentity): number {
  if (process.platform === 'linux') {
    const [boot, ticks] = earlier.start.split('-');
    const [laterBoot, laterTicks] = later.start.split('-');
    return boot === laterBoot ? (Number(laterTicks) - Number(ticks)) / 100 : Number.NaN;
  }
  const timeOf = ({ start }: ProcessIdentity): number =>
    Date.parse(`${start.replace(/-(\d\d)(\d\d)(\d\d)-/, ' $1:$2:$3 ').replaceAll('-', ' ')} UTC`);
  return (timeOf(later) - timeOf(earlier)) / 1000;
}

/** Undefined when no such process runs. */
export function identify(pid: number): ProcessIdentity | undefined {
  if (!pidExists(pid)) return undefined;
  const start = process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
  return start ? { pid, start } : undefined;
}

export function ownGroup(): number {
  return Number(
    process.platform === 'linux' ? procStat('self')?.[2] : psOutput(['-o', 'pgid=', '-p', `${process.pid}`]),
  );
}

let self: ProcessIdentity | undefined;

export function thisProcess(): ProcessIdentity {
  self ??= identify(process.pid) as ProcessIdentity;
  return self;
}

export function isAlive({ pid, start }: ProcessIdentity): boolean {
  return (pid === process.pid ? thisProcess() : identify(pid))?.start === start;
}

/** Signals a process only if its pid still belongs to it. */
export function signalProcess(target: ProcessIdentity, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}
