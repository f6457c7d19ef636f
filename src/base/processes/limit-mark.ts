import { readFileSync } from 'node:fs';
import { orUndefined } from '../refusal.ts';
import { fingerprint } from '../text.ts';

// A daemon can clear its environment and leave its parent and process group, but it still inherits resource limits,
// which /proc shows. Linux has ignored RLIMIT_LOCKS since 2.4.25, so we use it to carry a hash of the job's name.

const numberOf = (job: string): number => Number.parseInt(fingerprint(job).slice(-12), 16);

/** Marks this process and its future children. Node cannot set an rlimit, so this needs the `prlimit` program. */
export function setLimitMark(job: string): void {
  if (process.platform !== 'linux') return;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const env = { PATH: `/usr/bin:${process.env.PATH ?? '/bin'}` };
  spawnSync('prlimit', [`--pid=${process.pid}`, `--locks=${numberOf(job)}:`], { env, cwd: '/', stdio: 'ignore' });
}

export function limitMarkTest(job: string): (pid: number) => boolean {
  const line = new RegExp(`^Max file locks +${numberOf(job)} `, 'm');
  const limitsOf = (pid: number): string => orUndefined(() => readFileSync(`/proc/${pid}/limits`, 'utf8')) ?? '';
  return (pid) => process.platform === 'linux' && line.test(limitsOf(pid));
}
