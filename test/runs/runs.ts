import { expect } from 'vitest';
import { identify, isAlive, signalProcess } from '../../src/base/processes/process-identity.ts';
import type { Home } from '../helpers/home.ts';

export const ATTACHED = ['--session-channel', 'telegram', '--session-chat-id', '-100123'];

export const chatTurns = (home: Home) => home.turns('telegram', '-100123');

/** An engine that prints `half`, then waits on a child whose pid it leaves in the file `child`. */
export const HALF_THEN_SLEEP = 'echo half; sleep 60 & echo $! > "$HOME/child"; wait';

export async function engineChild(home: Home) {
  await expect.poll(() => home.has('child') && home.read('child')).toMatch(/\n$/);
  const child = identify(Number(home.read('child')));
  if (child) home.adopt(child.pid);
  return { isAlive: () => child !== undefined && isAlive(child) };
}

export async function untilLogged(home: Home, id: string, text: string) {
  const log = `cache/subagents/${id}.log`;
  await expect.poll(() => (home.has(log) ? home.read(log) : '')).toContain(text);
}

export const workerOf = (home: Home, id: string) => ({ pid: home.record(id).pid, start: home.record(id).pid_start });

export async function untilWorkerGone(home: Home, id: string) {
  await expect.poll(() => isAlive(workerOf(home, id))).toBe(false);
}

export async function killWorker(home: Home, id: string) {
  signalProcess(workerOf(home, id), 'SIGKILL');
  await untilWorkerGone(home, id);
}

export function writeRecord(home: Home, id: string, fields: object) {
  home.write(`cache/subagents/${id}.json`, { id, task: 'old', status: 'done', created: 1000, ...fields });
}
