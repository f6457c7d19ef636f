import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { signalProcess } from '../../src/base/processes/process-identity.ts';
import { readSubagent } from '../../src/runs/read-subagent.ts';
import { updateRun } from '../../src/runs/record/run-store.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { untilLogged, workerOf, writeRecord } from './runs.ts';

const ID = 'aaaaaaaaaa';

test.each([
  [{ status: 'pending' }, 'python'],
  [{ status: 'pending', admitted: 1 }, 'queued'],
  [{ status: 'pending', pid: 1, pid_start: 'gone' }, 'ended'],
  [{ status: 'done', approval: { id: '1', grant: 'shell', summary: '', detail: '', asked: 1 } }, 'ended'],
])('a record with %j is in the phase %s', (fields, phase) => {
  const home = makeHome();
  writeRecord(home, ID, { created: Date.now() / 1000, ...fields });
  expect(readSubagent(home.context(), ID)).toMatchObject({ phase });
  expect(readSubagent(home.context(), ID).wait).toBeUndefined();
});

test('the record stays flat, and keeps fields that we do not know through a new attempt', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo again' });
  writeRecord(home, ID, { result: 'first', labels: { team: 'ops' } });
  await home.arka('subagent', 'resume', ID, 'more', '--sync');
  expect(home.record(ID)).toMatchObject({ labels: { team: 'ops' }, status: 'done', attempt: 2, result: 'again' });
  expect(home.record(ID)).not.toHaveProperty('phase');
});

test('a record that could not be read again is not written', async () => {
  const home = makeHome();
  writeRecord(home, ID, { tokens: 1 });
  const change = updateRun(home.context(), ID, (run) => ({ ...run, tokens: Number.POSITIVE_INFINITY }));
  await expect(change).rejects.toThrow('cannot have that tokens');
  expect(home.record(ID).tokens).toBe(1);
});

test('extend refuses a time that is no time, and leaves the record as it was', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('never') });
  const id = await home.spawn('work');
  await untilLogged(home, id, 'start');
  const before = home.record(id);
  for (const time of ['365d', '9'.repeat(311), '9'.repeat(30), '99999w', '0', '1e9']) {
    expect((await home.run(['subagent', 'extend', id, time])).code).toBe(2);
  }
  expect(home.record(id)).toEqual(before);
});

test('a log line with fields missing is skipped and named, by every reader', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  const id = await home.spawn('work', '--sync');
  const lines = [
    { type: 'text' },
    { type: 'tool_result', id: '1', ok: false, summary: 7 },
    { type: 'retract' },
    { ts: 1 },
    { type: 'later' },
  ];
  appendFileSync(`${home.subagents}/${id}.log`, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
  for (const follow of [[], ['-f']]) {
    expect((await home.arka('subagent', 'logs', id, ...follow)).split('\n').slice(3)).toEqual([
      '[note] Skipped a damaged text line of the log: its text is missing',
      '[note] Skipped a damaged tool_result line of the log: its summary is of the wrong kind',
      '[note] Skipped a damaged retract line of the log: its text is missing',
      '[note] Skipped a damaged line of the log: its type is missing',
      '',
    ]);
  }
  expect(await home.arka('subagent', 'resume', id, 'more', '--sync')).not.toContain('undefined');
});

test.each([3600, -3600])('a wall clock that jumps by %i s costs a run no time', async (jump) => {
  const home = makeHome({ AGENT_COMMAND: `${untilFile('go')}; echo whole` });
  const jumper = `const now = Date.now; let by = 0;
    Date.now = () => now() + by; process.on('SIGUSR2', () => { by = ${jump}e3; });`;
  const env = { NODE_OPTIONS: `--require "${home.write('jumper.cjs', jumper)}"` };
  const { id } = JSON.parse((await home.run(['subagent', 'spawn', 'work', '--json'], { env })).stdout);
  await untilLogged(home, id, 'start');
  const { deadline } = home.record(id);
  signalProcess(workerOf(home, id), 'SIGUSR2');
  await expect.poll(() => Math.abs(home.record(id).deadline - deadline - jump)).toBeLessThan(3);
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', id)).toBe('whole\n');
});
