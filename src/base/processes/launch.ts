import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Context, lastingEnv } from '../context.ts';
import type { Env } from '../settings/paths.ts';

/**
 * Starts another Arka process that outlives this one, and the folder that this one is in. It finds the same settings,
 * with `env` added. The caller ends its stdin. Its output goes to the descriptor `output`, or nowhere.
 */
export async function launchDetached(
  context: Context,
  args: string[],
  { env, output }: { env?: Env; output?: number } = {},
): Promise<ChildProcess> {
  const child = spawn(process.execPath, [context.program, ...args], {
    env: { ...lastingEnv(context), ...env },
    cwd: '/',
    detached: true,
    stdio: ['pipe', output ?? 'ignore', output ?? 'ignore'],
  });
  await once(child, 'spawn');
  child.stdin?.on('error', () => {});
  child.unref();
  return child;
}
