import { closeSync, openSync, readFileSync } from 'node:fs';
import type { Context } from '../context.ts';
import { inFolder, PRIVATE_FILE } from '../files/files.ts';
import { Refusal } from '../refusal.ts';
import { waitUntil } from '../wait.ts';
import { launchDetached } from './launch.ts';
import { isAlive, type ProcessIdentity, signalProcess } from './process-identity.ts';
import { readService, releaseService, type ServiceName, servicePath } from './service-file.ts';

export const SERVICE_COMMANDS: Record<ServiceName, string[]> = {
  webhook: ['webhook', 'serve'],
  scheduler: ['routines', 'serve'],
  bridge: ['webhook', 'telegram'],
};
const START_PATIENCE_MS = 15_000;
const STOP_PATIENCE_MS = 10_000;

/** Starts a service in the background and returns its PID. If it fails to start, its output becomes the refusal. */
export async function startService(context: Context, name: ServiceName): Promise<number> {
  const { paths } = context.settings;
  const current = readService(paths.cache, name);
  if (current.state === 'running') throw new Refusal('conflict', `the ${name} is already running (pid ${current.pid})`);
  const outputPath = servicePath(paths.cache, name, 'out');
  const output = inFolder(paths.cache, () => openSync(outputPath, 'w', PRIVATE_FILE));
  const child = await launchDetached(context, SERVICE_COMMANDS[name], { output }).finally(() => closeSync(output));
  child.stdin?.destroy();
  const isUp = (): boolean => {
    const service = readService(paths.cache, name);
    return service.state === 'running' && service.pid === child.pid;
  };
  await waitUntil(() => isUp() || child.exitCode !== null || child.signalCode !== null, START_PATIENCE_MS);
  if (isUp()) return child.pid as number;
  const [cause, ...hint] = readFileSync(outputPath, 'utf8')
    .trim()
    .replace(/^arka: /, '')
    .split('\n');
  throw new Refusal('invalid', cause || `the ${name} did not start`, hint.join(' ') || undefined);
}

/** `finishing` means that it got the signal but is still completing its work. */
export type StopOutcome = 'stopped' | 'finishing';

export async function waitForExit(target: ProcessIdentity): Promise<StopOutcome> {
  return (await waitUntil(() => !isAlive(target), STOP_PATIENCE_MS)) ? 'stopped' : 'finishing';
}

export function askToStop(target: ProcessIdentity): Promise<StopOutcome> {
  signalProcess(target, 'SIGTERM');
  return waitForExit(target);
}

export async function stopService(context: Context, name: ServiceName): Promise<StopOutcome | 'not_running'> {
  const { cache } = context.settings.paths;
  const service = readService(cache, name);
  if (service.state === 'stopped') return 'not_running';
  const outcome = service.state === 'running' ? await askToStop(service) : 'not_running';
  if (outcome !== 'finishing') await releaseService(cache, name);
  return outcome;
}
