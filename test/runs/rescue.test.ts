import { spawn } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify, signalProcess } from '../../src/base/processes/process-identity.ts';
import { fingerprint } from '../../src/base/text.ts';
import { runRoutineInBackground } from '../../src/routines/running/run-routine.ts';
import { readStates } from '../../src/routines/state/state-store.ts';
import { readSubagent } from '../../src/runs/read-subagent.ts';
import { ARKA, makeHome, untilFile } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import {
  ATTACHED,
  chatTurns,
  engineChild,
  HALF_THEN_SLEEP,
  killWorker,
  untilLogged,
  untilWorkerGone,
  writeRecord,
} from './runs.ts';

const lookFromMany = (home) => Promise.all([1, 2, 3, 4].map(() => home.arka('subagent', 'list')));

/** Holds the attached chat's lock, as a run of busy writers would, until the returned function is called. */
function lockChat(home) {
  const prefix = join(home.sessions, '.locks', `${fingerprint('/telegram_-100123.json')}.${process.pid}`);
  const claims = [];
  const hold = () => {
    claims.push(`${prefix}.${Date.now()}.0`);
    mkdirSync(claims.at(-1), { recursive: true });
  };
  const holding = setInterval(hold, 100);
  hold();
  return () => {
    clearInterval(holding);
    for (const claim of claims) rmSync(claim, { recursive: true, force: true });
  };
}

test('a killed worker shows as lost at the next look, what it started ends, and its slot is free', async () => {
  const home = makeHome({ AGENT_COMMAND: HALF_THEN_SLEEP, SUBAGENT_MAX: '1' });
  const id = await home.spawn('work', ...ATTACHED);
  const child = await engineChild(home);
  await untilLogged(home, id, 'half');
  await killWorker(home, id);
  expect(readSubagent(home.context(), id).outcome).toBe('lost');
  for (const list of await lookFromMany(home)) expect(list).toContain(`[lost] ${id}`);
  expect(child.isAlive()).toBe(false);
  expect(home.record(id)).toMatchObject({ status: 'failed', outcome: 'lost', result: 'half' });
  expect(await chatTurns(home)).toMatchObject([{ role: 'system', text: expect.stringContaining('lost') }]);
  expect((await home.run(['subagent', 'spawn', 'more', '--sync'], { env: { AGENT_COMMAND: 'cat' } })).code).toBe(0);
});

const CLEARED = `env -i HOME="$HOME" /bin/sh -c`;

test.each([
  ['an engine that cleared its environment', `exec ${CLEARED} '${HALF_THEN_SLEEP}'`],
  [
    'such an orphan, whose group has lost its leader',
    `exec ${CLEARED} 'sleep 60 & echo $! > child; ${untilFile('go')}'`,
  ],
])('after a kill, any next command ends %s', async (_, command) => {
  const home = makeHome({ AGENT_COMMAND: command });
  const id = await home.spawn('work');
  const child = await engineChild(home);
  await expect.poll(() => home.has(`cache/.jobs/${id}-1`)).toBe(true);
  const [leader] = JSON.parse(home.read(`cache/.jobs/${id}-1`)).processes;
  await killWorker(home, id);
  home.write('go', '');
  if (command.includes('/go')) await expect.poll(() => identify(leader.pid)).toBeUndefined();
  expect(child.isAlive()).toBe(true);
  await home.arka('session', 'list');
  expect([child.isAlive(), home.record(id).outcome, home.has(`cache/.jobs/${id}-1`)]).toEqual([false, 'lost', false]);
});

test("the next command ends what a routine's killed worker had started", async () => {
  needs('fish');
  const home = makeHome();
  home.write('job.sh', HALF_THEN_SLEEP);
  await home.arka('routines', 'add', 'daily', '--name', 'job', '--command', 'exec env -i HOME=$HOME /bin/sh job.sh');
  await runRoutineInBackground(home.context(), 'job');
  const child = await engineChild(home);
  const { owner } = readStates(home.context()).get('job').last;
  signalProcess(owner, 'SIGKILL');
  await expect.poll(() => identify(owner.pid)).toBeUndefined();
  expect(child.isAlive()).toBe(true);
  await home.arka('heartbeat', 'ping');
  expect(child.isAlive()).toBe(false);
});

test('a recorded process or group whose number has gone to another is left alone', async () => {
  const home = makeHome();
  const { pid } = spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
  const daemon = spawn('sh', ['-c', 'sleep 60 & echo $! > child'], { detached: true, stdio: 'ignore', cwd: home.root });
  home.adopt(pid);
  const orphan = await engineChild(home);
  const start = identify(pid).start.replace(/\d+$/, '1');
  const processes = [pid, daemon.pid].map((each) => ({ pid: each, start }));
  home.write('cache/.jobs/old-1', { owner: { pid, start }, processes });
  await home.arka('session', 'list');
  expect([identify(pid) !== undefined, orphan.isAlive(), home.has('cache/.jobs/old-1')]).toEqual([true, true, false]);
});

test('a timeout keeps the partial output, leaves no process, and tells the chat', async () => {
  const home = makeHome({ AGENT_COMMAND: HALF_THEN_SLEEP, SUBAGENT_TIMEOUT: '1' });
  const id = await home.spawn('work', ...ATTACHED);
  const child = await engineChild(home);
  expect(await home.run(['subagent', 'wait', id])).toMatchObject({ code: 124, stdout: 'half\n' });
  expect(child.isAlive()).toBe(false);
  expect(home.record(id)).toMatchObject({ status: 'failed', outcome: 'timed_out', exit_code: 124 });
  expect(await chatTurns(home)).toMatchObject([{ role: 'system', text: expect.stringContaining('timed out') }]);
});

test.each(['waits', 'dies'])('a result whose worker %s at a locked chat arrives exactly once', async (fate) => {
  const home = makeHome({ AGENT_COMMAND: 'echo result' });
  const unlock = lockChat(home);
  const id = await home.spawn('work', ...ATTACHED);
  await expect.poll(() => home.record(id)).toMatchObject({ status: 'done', delivered: false });
  if (fate === 'dies') await killWorker(home, id);
  unlock();
  await lookFromMany(home);
  await untilWorkerGone(home, id);
  expect(await chatTurns(home)).toMatchObject([{ role: 'assistant', text: 'result' }]);
});

test('a worker that died just after delivering does not deliver again, even past a reset', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo result' });
  const id = await home.spawn('work', '--sync', ...ATTACHED);
  await untilWorkerGone(home, id);
  await home.arka('session', 'reset', 'telegram', '-100123');
  writeRecord(home, id, { ...home.record(id), delivered: false });
  expect(await home.json('subagent', 'status', id)).toMatchObject({ delivered: true });
  expect(await chatTurns(home)).toHaveLength(1);
});

test('a worker that died between logging its end and recording it is done, not lost', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo result' });
  const id = await home.spawn('work', '--sync');
  await untilWorkerGone(home, id);
  writeRecord(home, id, { ...home.record(id), status: 'running', result: null, finished: null, exit_code: null });
  expect(await home.json('subagent', 'status', id)).toMatchObject({ status: 'done', result: 'result' });
  expect(await home.arka('subagent', 'logs', id)).toBe('[start] command\nresult\n[done]\n');
});

test.each([{ CONFIG_DIR: 'elsewhere' }, { MESSAGE_SESSIONS: '0' }])(
  'a mender started with %j still tells the right chat',
  async (env) => {
    const home = makeHome({ AGENT_COMMAND: HALF_THEN_SLEEP });
    const id = await home.spawn('work', ...ATTACHED);
    await engineChild(home);
    await killWorker(home, id);
    await home.run(['subagent', 'list'], { env });
    expect(await chatTurns(home)).toMatchObject([{ role: 'system', run_id: id }]);
    expect(home.has('elsewhere')).toBe(false);
  },
);

test("a lost run's own leftovers cannot close it and so escape being ended", async () => {
  const look = `"${process.execPath}" "${ARKA}" subagent list > list; mv list looked`;
  const home = makeHome({ AGENT_COMMAND: `sleep 60 & echo $! > child; ${untilFile('go')}; ${look}; wait` });
  const id = await home.spawn('work');
  const child = await engineChild(home);
  await killWorker(home, id);
  home.write('go', '');
  await expect.poll(() => home.has('looked')).toBe(true);
  await home.arka('subagent', 'list');
  expect(child.isAlive()).toBe(false);
});

test('a pid that another process now has is never signalled, and the run can be deleted', async () => {
  const home = makeHome();
  const { pid } = spawn('sleep', ['60'], { detached: true, stdio: 'ignore' });
  home.adopt(pid);
  const bystander = identify(pid);
  writeRecord(home, 'aaaaaaaaaa', { status: 'running', pid, pid_start: 'an-earlier-start' });
  expect(await home.run(['subagent', 'cancel', 'aaaa'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not running (lost)'),
  });
  expect(await home.arka('subagent', 'delete', 'aaaa')).toBe('Deleted sub-agent aaaaaaaaaa\n');
  expect(identify(pid)).toEqual(bystander);
});

test('a record from Python Arka is lost once it is older than the timeout, and is left as it was', async () => {
  const home = makeHome();
  writeRecord(home, 'aaaaaaaaaa', { status: 'running', started: Date.now() / 1000 - 601 });
  writeRecord(home, 'bbbbbbbbbb', { status: 'running', started: Date.now() / 1000 - 60, created: 2000 });
  expect(await home.arka('subagent', 'list')).toMatch(/^\[running\] b{10}.*\[lost\] a{10}/s);
  expect(home.record('aaaaaaaaaa').status).toBe('running');
});
