import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { drainQueue } from '../../scripts/bench/drain-queue.ts';
import { concernsOf } from '../../src/app/overview/concerns.ts';
import { readOverview } from '../../src/app/overview/overview-reader.ts';
import { isAlive } from '../../src/base/processes/process-identity.ts';
import { ARKA, makeHome, NODE, untilFile } from '../helpers/home.ts';
import { PROVIDER_KEY, startProvider } from '../helpers/provider.ts';
import { openTerminal } from '../helpers/terminal.ts';
import { ATTACHED, chatTurns, killWorker, untilLogged, workerOf, writeRecord } from './runs.ts';

const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

/** Its last line is its task. It waits for a file of that name, fails while `NAME.bad` exists, and gives its prompt. */
const GATED = `p=$(cat); t=$(echo "$p" | sed -n '/^.Task.$/{n;p;}'); t=\${t:-$p}; echo "$t" >> began; ${untilFile('$t')}; echo "<$p>"; [ ! -e "$t.bad" ]`;
const gatedHome = (env = {}) => makeHome({ AGENT_COMMAND: GATED, SUBAGENT_MAX: '1', ...env });
const untilStatus = (home, id, status) => expect.poll(() => home.record(id).status).toBe(status);

test('a queued run has no process and no clock, shows its place, and starts in its turn', async () => {
  const home = gatedHome();
  await home.spawn('a', '--queue');
  expect(await home.run(['subagent', 'spawn', 'x'])).toMatchObject(refusal('Add --queue'));
  const b = await home.spawn('b', '--queue', '--timeout', '5m');
  const { stdout, stderr } = await home.run(['subagent', 'spawn', 'c', '--queue']);
  expect([stdout, stderr]).toEqual([expect.stringContaining('[queued]'), expect.stringContaining('place 2')]);
  const queued = home.record(b);
  expect([queued.status, queued.pid, queued.started, queued.deadline]).toEqual([
    'pending',
    ...Array(3).fill(undefined),
  ]);
  expect(await home.arka('subagent', 'list')).toMatch(/^\[queued\].*\(place 2\).*\[queued\].*\(place 1\)/s);
  expect(await home.arka('subagent', 'status')).toContain('Queued: 2');
  expect(await home.arka('subagent', 'extend', b, '1m')).toContain('6:00 left');

  for (const name of 'abc') home.write(name, '');
  await untilStatus(home, stdout.split(' ')[1], 'done');
  expect(home.read('began')).toBe('a\nb\nc\n');
  expect(home.record(b).timeout).toBe(360);
});

test('a run that has been queued for longer than the timeout is not lost', async () => {
  const home = gatedHome();
  home.write('b', '');
  const a = await home.spawn('a');
  const b = await home.spawn('b', '--queue');
  writeRecord(home, b, { ...home.record(b), created: 1000, admitted: 1000 });
  expect(await home.arka('subagent', 'list')).toContain(`[queued] ${b}`);
  await home.arka('subagent', 'cancel', a);
  expect(await home.arka('subagent', 'wait', b)).toBe('<b>\n');
});

test('a queued run can be cancelled, which tells its chat, and then resumed', async () => {
  const home = gatedHome();
  const a = await home.spawn('a');
  const b = await home.spawn('b', '--queue', ...ATTACHED);
  expect(await home.run(['subagent', 'delete', b])).toMatchObject(refusal('still queued'));
  expect(await home.arka('subagent', 'cancel', b)).toBe(`Sub-agent ${b} [cancelled]\n`);
  expect(await chatTurns(home)).toMatchObject([{ role: 'system', text: expect.stringContaining('cancelled') }]);
  expect(await home.run(['subagent', 'resume', b, '--continue'])).toMatchObject(refusal('max concurrent'));
  await home.arka('subagent', 'resume', b, '--continue', '--queue');
  home.write('b', '');
  await home.arka('subagent', 'cancel', a);
  expect(await home.arka('subagent', 'wait', b)).toMatch(/b>\n$/);
});

test.each([
  ['command', (home) => home.arka('session', 'list')],
  ['scheduler', () => {}],
  ['waiter', () => {}],
])('when the only worker is killed, the next %s starts the queue', async (who, next) => {
  const home = gatedHome();
  home.write('b', '');
  const a = await home.spawn('a');
  const b = await home.spawn('b', '--queue');
  const { output } =
    who === 'command' ? {} : home.start(who === 'waiter' ? ['subagent', 'wait', b] : ['routines', 'serve']);
  if (output) await expect.poll(() => output.stdout + output.stderr).toMatch(/queued|started/);
  await killWorker(home, a);
  await next(home);
  await untilStatus(home, b, 'done');
  expect(home.record(a).outcome).toBe('lost');
});

test('an open dashboard shows the queue, moves it on after a kill, and releases a held run', async () => {
  const home = gatedHome();
  for (const name of 'bc') home.write(name, '');
  const a = await home.spawn('a');
  const b = await home.spawn('b', '--queue');
  const c = await home.spawn('c', '--after', a);
  const screen = openTerminal({ command: NODE, args: [ARKA, 'tui'], env: home.env });
  onTestFinished(screen.close);
  await screen.waitFor(/1\/1 running.*queued.*queued/s);
  await killWorker(home, a);
  await untilStatus(home, b, 'done');
  await screen.waitFor(/c +held/);
  screen.type('!');
  await screen.waitFor(/Held: c.*r release/s);
  screen.type('r');
  await untilStatus(home, c, 'done');
});

test('a queued run keeps its agent, settings and PATH, whoever starts it', async () => {
  const home = makeHome({ SUBAGENT_MAX: '1', AGENT_COMMAND: untilFile('never') });
  home.write('config/.env', 'COLOUR=green');
  const a = await home.spawn('a');
  chmodSync(home.write('tools/colour', '#!/bin/sh\necho $COLOUR'), 0o755);
  const env = { AGENT_COMMAND: 'colour', PATH: `${home.root}/tools:${home.env.PATH}` };
  const spawn = await home.run(['subagent', 'spawn', 'b', '--queue'], { env });
  await killWorker(home, a);
  await home.run(['subagent', 'list'], { env: { CONFIG_DIR: 'elsewhere' } });
  expect(await home.arka('subagent', 'wait', spawn.stdout.split(' ')[1])).toBe('green\n');
});

test('a queue whose list is lost takes back the runs that are listed', async () => {
  const home = gatedHome();
  await home.spawn('a');
  const b = await home.spawn('b', '--queue');
  rmSync(`${home.subagents}/.open-runs`);
  expect(await home.run(['subagent', 'spawn', 'x'])).toMatchObject(refusal('max concurrent'));
  expect(await home.json('subagent', 'status', b)).toMatchObject({ place: 1 });
  for (const name of 'ab') home.write(name, '');
  await untilStatus(home, b, 'done');
});

test('--after starts when all are done, gets their results, and lets others pass meanwhile', async () => {
  const home = gatedHome({ SUBAGENT_MAX: '3' });
  for (const name of 'acd') home.write(name, '');
  const [a, b] = [await home.spawn('a', '--sync'), await home.spawn('b')];
  const c = await home.spawn('c', '--after', a.slice(0, 6), '--after', b);
  await home.spawn('d', '--queue', '--sync');
  expect(await home.arka('subagent', 'list')).toContain(`(place 1, after ${b})`);
  expect(await home.run(['subagent', 'delete', a])).toMatchObject(refusal(`${c} is queued to get the result`));
  home.write('b', '');
  expect(await home.arka('subagent', 'wait', c)).toBe(
    `<[Result of sub-agent ${a} ("a")]\n<a>\n\n[Result of sub-agent ${b} ("b")]\n<b>\n\n[Task]\nc>\n`,
  );
  expect(await home.run(['subagent', 'spawn', 'x', '--after', 'ffff'])).toMatchObject(refusal('No sub-agent ffff'));
  expect((await home.run(['subagent', 'spawn', 'x', '--after', ''])).code).toBe(2);
});

test.each(['release', 'resume'])('a run whose forerunner failed is held, until a %s', async (way) => {
  const home = gatedHome();
  for (const name of ['a.bad', 'b']) home.write(name, '');
  const a = await home.spawn('a');
  const b = await home.spawn('b', '--after', a);
  expect(await home.run(['subagent', 'release', b])).toMatchObject(refusal('is not held'));
  home.write('a', '');
  await expect.poll(() => home.record(b).held).toBe(`sub-agent ${a} failed`);
  expect(await home.arka('subagent', 'list')).toContain(`[held] ${b}`);
  const concerns = concernsOf(await readOverview(home.context()), Date.now() / 1000, 0);
  expect(concerns).toContainEqual(expect.objectContaining({ kind: 'held', text: 'Held: b' }));

  rmSync(`${home.root}/a.bad`);
  await home.arka('subagent', ...(way === 'release' ? ['release', b] : ['resume', a, '--continue']));
  expect((await home.arka('subagent', 'wait', b)).includes(', which failed]')).toBe(way === 'release');
});

test('--cwd and --timeout hold for one run, and bad ones are refused', async () => {
  const home = makeHome({ AGENT_COMMAND: `pwd; ${untilFile('never')}` });
  home.write('project/file', '');
  const id = await home.spawn('work', '--cwd', 'project', '--timeout', '0.5');
  expect(await home.run(['subagent', 'wait', id])).toMatchObject({ code: 124, stdout: `${home.root}/project\n` });
  for (const cwd of ['nowhere', 'project/file', 'project/file/below']) {
    expect(await home.run(['subagent', 'spawn', 'x', '--cwd', cwd])).toMatchObject(refusal('there is no folder'));
  }
  for (const time of ['0', '-1', 'soon', '9'.repeat(311), '400d']) {
    expect((await home.run(['subagent', 'spawn', 'x', '--timeout', time])).code).toBe(2);
  }
  expect(await home.json('subagent', 'list')).toHaveLength(1);
});

test('the queue goes on when the folder that its worker was started from is removed', async () => {
  const home = gatedHome({ CACHE_DIR: '../cache' });
  const cwd = `${home.root}/gone`;
  mkdirSync(cwd);
  const spawn = async (task) =>
    (await home.run(['subagent', 'spawn', task, '--queue', '--cwd', '~'], { cwd })).stdout.split(' ')[1];
  const [a, b] = [await spawn('a'), await spawn('b')];
  await untilLogged(home, a, 'start');
  rmSync(cwd, { recursive: true });
  expect(isAlive(workerOf(home, a))).toBe(true);
  for (const name of 'ab') home.write(name, '');
  await untilStatus(home, b, 'done');
});

test('30 queued runs drain in order under a cap of 3, with random kills, each result once', async () => {
  const home = makeHome();
  const drained = await drainQueue(home.root, home.env, 30);
  expect(drained).toMatchObject({ outOfOrder: 0, wronglyPosted: 0 });
  expect(drained.mostAtOnce).toBeLessThanOrEqual(3);
  expect(drained.kills).toBeGreaterThan(0);
  expect(drained.done + drained.lost).toBe(30);
  expect(drained.lost).toBeLessThanOrEqual(drained.kills);
}, 90_000);

/** Queues a model's run from a shell with `shell` exported, behind a run whose worker has none of it. */
async function queuedFromShell(shell) {
  const home = gatedHome();
  await home.spawn('a');
  const { stdout } = await home.run(['subagent', 'spawn', 'b', '--queue', '--json'], { env: shell });
  home.write('a', '');
  return { home, id: JSON.parse(stdout).id };
}

test.each(['its shell', '.env'])('a run whose key was only exported is held until %s has it', async (source) => {
  const provider = await startProvider(['Fine']);
  onTestFinished(provider.close);
  const { home, id } = await queuedFromShell({ ...provider.env, AGENT_COMMAND: '' });
  await expect.poll(() => home.record(id).held).toContain('needs OPENAI_API_KEY in .env');
  expect(JSON.stringify(home.record(id))).not.toContain(PROVIDER_KEY);
  if (source === '.env') home.write('config/.env', `OPENAI_API_KEY=${PROVIDER_KEY}`);
  const env = source === '.env' ? { OPENAI_BASE_URL: 'http://127.0.0.1:0' } : provider.env;
  expect(await home.run(['subagent', 'wait', id], { env })).toMatchObject({ code: 0, stdout: 'Fine\n' });
  expect(provider.requests[0].headers.authorization).toContain(PROVIDER_KEY);
});

test("a program that lacks a variable of its command line can be released, and gets no other shell's key", async () => {
  const shell = { AGENT_COMMAND: 'echo "<$BOT_LOGIN$GROQ_API_KEY>"', BOT_LOGIN: 'ann' };
  const { home, id } = await queuedFromShell(shell);
  await expect.poll(() => home.record(id).held).toContain('needs BOT_LOGIN');
  await home.run(['subagent', 'release', id], { env: { GROQ_API_KEY: PROVIDER_KEY } });
  expect(await home.arka('subagent', 'wait', id)).toBe('<>\n');
});
