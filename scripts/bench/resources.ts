import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;

const ps = (...args: string[]): string => execFileSync('ps', args, { encoding: 'utf8' }).trim();

/** Of a process and the children that it has waited for. Linux's `ps` counts whole seconds, so /proc comes first. */
export function cpuSeconds(pid: number): number {
  const stat = `/proc/${pid}/stat`;
  if (!existsSync(stat)) {
    const parts = ps('-S', '-o', 'time=', '-p', String(pid)).split(':');
    return parts.reduce((seconds, part) => seconds * 60 + Number(part), 0);
  }
  const ticks = readFileSync(stat, 'utf8')
    .replace(/^.*\) /s, '')
    .split(' ')
    .slice(11, 15);
  return ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_PER_SECOND;
}

export function residentMebibytes(pid: number): number {
  return Number(ps('-o', 'rss=', '-p', String(pid))) / 1024;
}
