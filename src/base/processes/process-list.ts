import { readFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import type { ProcessDescriptor } from 'ps-list';
import { waitAtMost } from '../deadline.ts';
import { errorCode, Refusal } from '../refusal.ts';

const PATIENCE_SECONDS = 3;

/** Callers share a running `ps`, so that polling does not pile up processes when it hangs. */
let underWay: Promise<ProcessDescriptor[]> | undefined;

async function runPs(): Promise<ProcessDescriptor[]> {
  try {
    const { default: psList } = await import('ps-list');
    return await psList();
  } catch (error) {
    if (errorCode(error) === 'ENOENT') {
      throw new Refusal('disabled', 'cannot list processes: ps is not on PATH', 'Install it (the procps package).');
    }
    throw new Refusal('invalid', 'cannot list processes: ps failed', 'Try `ps awwxo pid,lstart,args` to see why.');
  } finally {
    underWay = undefined;
  }
}

export async function allProcesses(): Promise<ProcessDescriptor[]> {
  underWay ??= runPs();
  const late = new Refusal('busy', `cannot list processes: ps gave no answer in ${PATIENCE_SECONDS} s`, 'Try again.');
  return waitAtMost({ seconds: PATIENCE_SECONDS, late }, underWay);
}

/** `ps` rounds memory to 0.1% of RAM, which can exceed a whole worker. On Linux, /proc has the exact RSS. */
export function residentBytes({ pid, memory = 0 }: ProcessDescriptor): number {
  try {
    return Number(/^VmRSS:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
  } catch {
    return Math.round((memory / 100) * totalmem());
  }
}
