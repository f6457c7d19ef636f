import { expect } from 'vitest';
import { mend } from '../../src/app/mend.ts';
import { isAlive } from '../../src/base/processes/process-identity.ts';
import { listSubagents } from '../../src/runs/list-subagents.ts';
import { readClaims } from '../../src/runs/queue/open-runs.ts';
import type { Home } from '../helpers/home.ts';

export const runsOf = (home: Home, limit?: number) => listSubagents(home.context(), limit).items;

export const workersOf = (home: Home) =>
  runsOf(home, 20).filter(({ attempt }) => attempt.worker && isAlive(attempt.worker));

/** Mends as each command does, until the queue is empty and no worker is left. */
export async function untilAtRest(home: Home) {
  const busy = async () => {
    await mend(home.context());
    return [...readClaims(home.subagents), ...workersOf(home)];
  };
  await expect.poll(busy, { timeout: 60_000 }).toEqual([]);
}
