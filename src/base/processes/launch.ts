import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Env } from '../settings/paths.ts';
import { JOB_VARIABLE } from './process-tree.ts';

/**
 * Starts another Arka process that outlives this one. It has the same variables and directory, so it finds the same
 * settings. The caller ends its stdin. Its output goes to the descriptor `output`, or nowhere.
 */
export async function launchDetached(
  program: string,
  args: string[],
  env: Env,
  output?: number,
): Promise<ChildProcess> {
  const child = spawn(process.execPath, [program, ...args], {
    env: { ...env, [JOB_VARIABLE]: undefined },
    detached: true,
    stdio: ['pipe', output ?? 'ignore', output ?? 'ignore'],
  });
  await once(child, 'spawn');
  child.stdin?.on('error', () => {});
  child.unref();
  return child;
}
