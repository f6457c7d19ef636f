import { readFileSync } from 'node:fs';
import { fingerprint } from '../text.ts';

// A daemon may clear or overwrite its environment, and leave its parent and its group. It still inherits its resource
// limits, which /proc shows. Linux has ignored the limit on file locks since 2.4.25, so that one can hold a job's number.

const numberOf = (job: string): number => Number.parseInt(fingerprint(job).slice(-12), 16);

/** Marks this process, and all that it starts from now on. Node cannot set a limit, so without `prlimit` it does nothing. */
export function setLimitMark(job: string): void {
  if (process.platform !== 'linux') return;
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const env = { PATH: `/usr/bin:${process.env.PATH ?? '/bin'}` };
  spawnSync('prlimit', [`--pid=${process.pid}`, `--locks=${numberOf(job)}:`], { env, cwd: '/', stdio: 'ignore' });
}

export function limitMarkTest(job: string): (pid: number) => boolean {
  const line = new RegExp(`^Max file locks +${numberOf(job)} `, 'm');
  return (pid) => {
    try {
      return process.platform === 'linux' && line.test(readFileSync(`/proc/${pid}/limits`, 'utf8'));
    } catch {
      return false; // It has just ended.
    }
  };
}
