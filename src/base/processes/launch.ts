import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Context, detachedEnv } from '../context.ts';
import type { Env } from '../settings/paths.ts';

/**
 * Spawns a detached Arka process with the same settings, plus `env`. The caller must close its stdin. Its stdout and
 * stderr go to the file descriptor `output`, if given.
 */
export async function launchDetached(
  context: Context,
  args: string[],
  { env, output }: { env?: Env; output?: number } = {},
): Promise<ChildProcess> {
  const child = spawn(process.execPath, [context.program, ...args], {
    env: { ...detachedEnv(context), ...env },
    cwd: '/',
    detached: true,
    stdio: ['pipe', output ?? 'ignore', output ?? 'ignore'],
  });
  await once(child, 'spawn');
  child.stdin?.on('error', () => {});
  child.unref();
  return child;
}
