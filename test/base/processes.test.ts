import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { startFromPs } from '../../src/base/processes/process-identity.ts';
import { endJob, jobProcesses, rowsFromPs } from '../../src/base/processes/process-tree.ts';
import { randomId } from '../../src/base/text.ts';
import { makeHome } from '../helpers/home.ts';

// macOS has no /proc and takes these paths. They run here against this system's own `ps`.

async function startJob(job: string, script: string) {
  const home = makeHome();
  const shell = spawn('/bin/sh', ['-c', script], { env: { ...home.env, ARKA_JOB: `${job}.` }, detached: true });
  home.adopt(shell.pid);
  const child = Number(String(await once(shell.stdout, 'data')));
  home.adopt(child);
  return { shell: shell.pid, child };
}

test('ps gives a start time that is steady, fits in a file name, and ends with the process', async () => {
  const job = randomId();
  const { shell } = await startJob(job, 'sleep 60 & echo $!; wait');
  const start = startFromPs(shell);
  expect(start).toMatch(/^\w{3}-\w{3}-\d+-\d{6}-\d{4}$/);
  expect(startFromPs(shell)).toBe(start);
  await endJob(job);
  expect(startFromPs(shell)).toBeUndefined();
});

test('ps takes a zombie for gone', async () => {
  const { child } = await startJob(randomId(), 'sleep 0.1 & echo $!; exec sleep 60');
  await expect.poll(() => startFromPs(child)).toBeUndefined();
});

test("ps finds a job's processes, marked or not, and none of a job with a longer name", async () => {
  const job = `${randomId()}-1`;
  const own = await startJob(`${job}.part`, 'env -i sleep 60 & echo $!; wait');
  await startJob(`${job}0`, 'sleep 60 & echo $!; wait');
  const found = jobProcesses(job, rowsFromPs());
  expect(found.map(({ pid }) => pid).sort()).toEqual([own.shell, own.child].sort());
  expect(new Set(jobProcesses(job))).toEqual(new Set(found));
});
