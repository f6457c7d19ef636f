import { mkdirSync, readdirSync, rmdirSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { historyOf } from '../../src/runs/record/run-events.ts';
import { spawnSubagent } from '../../src/runs/spawn-subagent.ts';
import { extendSubagent } from '../../src/runs/steer-subagent.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { ATTACHED, chatTurns, engineChild, HALF_THEN_SLEEP, untilLogged, writeRecord } from './runs.ts';

const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
const ownSession = `"${process.execPath}" -p "c = child_process.spawn('sleep', ['60'], {detached: true, stdio: 'ignore'}); c.unref(); String(c.pid)"`;

test.each([
  ['a child', HALF_THEN_SLEEP],
  ['a child that ignores SIGTERM', `trap '' TERM; ${HALF_THEN_SLEEP}`],
  ['an orphan in a session of its own', `echo half; ${ownSession} > child; sleep 60`],
  ['an engine that cleared its environment', `exec env -i HOME="$HOME" /bin/sh -c '${HALF_THEN_SLEEP}'`],
])('cancel ends %s, and keeps the partial output', async (_, command) => {
  const home = makeHome({ AGENT_COMMAND: command });
  const id = await home.spawn('work');
  const child = await engineChild(home);
  expect(child.isAlive()).toBe(true);
  expect(await home.arka('subagent', 'cancel', id)).toBe(`Sub-agent ${id} [cancelled]\n`);
  expect(child.isAlive()).toBe(false);
  expect(home.record(id)).toMatchObject({ status: 'failed', outcome: 'cancelled', result: 'half' });
});

test('extend moves the deadline that the worker keeps', async () => {
  const home = makeHome({ AGENT_COMMAND: `echo begun; ${untilFile('go')}`, SUBAGENT_TIMEOUT: '1.5' });
  const context = home.context();
  const { id } = await spawnSubagent(context, { task: 'work' });
  await untilLogged(home, id, 'begun');
  const { deadline } = home.record(id);
  await extendSubagent(context, id, 60);
  expect(await home.arka('subagent', 'extend', id, '10m')).toMatch(/has 1[01]:\d\d left/);
  expect(home.record(id).deadline).toBeCloseTo(deadline + 660);
  await expect.poll(context.now).toBeGreaterThan(deadline + 0.2);
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', id)).toBe('begun\n');
  expect(await home.run(['subagent', 'extend', id])).toMatchObject(refusal('not running (done)'));
});

test('resume with a message continues a finished run with its history, and delivers again', async () => {
  const home = makeHome({ AGENT_COMMAND: 'if [ -e drafted ]; then cat; else touch drafted; echo draft; fi' });
  const id = await home.spawn('Write it', '--sync', ...ATTACHED);
  expect(await home.run(['subagent', 'resume', id, '--continue'])).toMatchObject(refusal('nothing to pick up'));
  const { stdout } = await home.run(['subagent', 'resume', id, 'Shorter', '--sync']);
  expect(stdout).toContain('[Task]\nWrite it\n\n[Work so far]\nASSISTANT: draft\n\n[Message]\nShorter\n');
  expect(await chatTurns(home)).toMatchObject([{ text: 'draft' }, { text: expect.stringMatching(/Shorter$/) }]);
});

test('resume --continue picks up from the partial work, once', async () => {
  const home = makeHome({
    AGENT_COMMAND: `if [ -e child ]; then ${untilFile('go')}; cat; else ${HALF_THEN_SLEEP}; fi`,
  });
  const id = await home.spawn('Write it');
  await engineChild(home);
  expect(await home.run(['subagent', 'resume', id, '--continue'])).toMatchObject(refusal('still running'));
  await home.arka('subagent', 'cancel', id);
  // It keeps the agent that it had.
  const env = { AGENT_COMMAND: 'echo another' };
  const resumes = await Promise.all([1, 2, 3].map(() => home.run(['subagent', 'resume', id, '--continue'], { env })));
  expect(resumes.map(({ code }) => code).sort()).toEqual([0, 1, 1]);
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', id)).toContain('ASSISTANT: half\n\n[Message]\nYou were interrupted');
  expect(home.record(id)).not.toHaveProperty('outcome');
});

test("resume continues one of Python Arka's runs from its result", async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  home.copyPythonHome();
  expect(await home.arka('subagent', 'resume', 'ef248b969a', 'Again', '--sync')).toContain(
    'ASSISTANT: Provider returned',
  );
});

test('logs -f follows a run to its end', async () => {
  const home = makeHome({ AGENT_COMMAND: `echo one; ${untilFile('go')}; echo two >&2` });
  const id = await home.spawn('work');
  const following = home.start(['subagent', 'logs', id, '-f']);
  await expect.poll(() => following.output.stdout).toContain('one');
  expect(await home.run(['subagent', 'send', id, 'hi'])).toMatchObject(refusal('already read its prompt'));
  expect(await home.run(['subagent', 'approve', id])).toMatchObject(refusal('not waiting'));
  expect(await home.run(['subagent', 'delete', id])).toMatchObject(refusal('still running'));
  home.write('go', '');
  expect(await following.done).toMatchObject({ code: 0, stdout: '[start] command\none\ntwo\n[done]\n' });
  const events = (await home.arka('subagent', 'logs', id, '--json')).trim().split('\n');
  expect(events.map((line) => JSON.parse(line).type)).toEqual(['start', 'text', 'stderr', 'end']);
});

test('delete removes the record, the log and the result', async () => {
  const home = makeHome({ AGENT_COMMAND: 'seq 2000' });
  const id = await home.spawn('work', '--sync');
  const files = () => readdirSync(home.subagents).filter((name) => name.startsWith(id));
  expect(files()).toHaveLength(3);
  await home.arka('subagent', 'delete', id);
  expect(files()).toEqual([]);
  expect(await home.run(['subagent', 'status', id])).toEqual({ code: 1, stdout: '', stderr: `No sub-agent ${id}.\n` });
});

test('prune removes only the runs that ended long ago', async () => {
  const home = makeHome();
  const now = Date.now() / 1000;
  writeRecord(home, 'aaaaaaaaaa', { finished: now - 3 * 86_400 });
  writeRecord(home, 'bbbbbbbbbb', { finished: now - 3600 });
  writeRecord(home, 'cccccccccc', { status: 'running', started: now });
  utimesSync(home.write('cache/subagents/dddddddddd.json', '{'), 1000, 1000);
  const prune = ['subagent', 'prune', '--older-than'];
  expect((await home.run([...prune, '2'])).code).toBe(2);
  expect(await home.arka(...prune, '2d', '--dry-run')).toBe('aaaaaaaaaa\nWould prune 1 sub-agent\n');
  expect(await home.arka(...prune, '2d')).toBe('Pruned 1 sub-agent\n');
  expect(await home.json('subagent', 'list')).toHaveLength(2);
  expect(home.has('cache/subagents/dddddddddd.json')).toBe(true);
});

test('the result of a live run does not bring a deleted chat back', async () => {
  const home = makeHome({ AGENT_COMMAND: `${untilFile('go')}; echo result` });
  const id = await home.spawn('work', ...ATTACHED);
  await home.arka('session', 'delete', 'telegram', '-100123');
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', id)).toBe('result\n');
  expect(await home.json('session', 'list')).toEqual([]);
});

test('a run whose folder is gone keeps its result, and a resumed one says where the earlier result is', async () => {
  const home = makeHome({ AGENT_COMMAND: 'tail -n 1' });
  const cwd = `${home.root}/worktree`;
  mkdirSync(cwd);
  const { id } = JSON.parse((await home.run(['subagent', 'spawn', 'first', '--sync', '--json'], { cwd })).stdout);
  rmdirSync(cwd);
  expect(await home.run(['subagent', 'resume', id, 'second'])).toMatchObject(refusal('is gone'));
  expect(home.record(id)).toMatchObject({ status: 'done', result: 'first' });
  mkdirSync(cwd);
  await home.arka('subagent', 'resume', id, 'second', '--sync');
  expect((await home.run(['subagent', 'resume', id])).stderr).toContain(`subagent logs ${id}`);
});

test('a resumed run is told that its last tool call was cut off', () => {
  const call = { type: 'tool_call', id: '1', name: 'shell', summary: '$ make' } as const;
  const asked = { type: 'approval', state: 'asked', kind: 'shell', summary: 'run a command', detail: 'make' } as const;
  const result = { type: 'tool_result', id: '1', ok: true, summary: 'exit 0', output: 'built' } as const;
  const end = { type: 'end', outcome: 'cancelled' } as const;
  expect(historyOf([call, asked, end])[0].text).toContain('may not have happened');
  expect(historyOf([call, result, end])[0].text).not.toContain('may not have happened');
});

test('a resumed run is not told that its reasoning was its answer', () => {
  const events = [
    { type: 'text', text: 'musing' },
    { type: 'retract', text: 'musing' },
    { type: 'text', text: 'answer' },
  ] as const;
  expect(historyOf(events)).toEqual([{ role: 'assistant', text: 'answer' }]);
});

test("a resumed run of Python Arka's says where its first result is", async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo second' });
  writeRecord(home, 'aaaaaaaaaa', { result: 'first' });
  await home.arka('subagent', 'resume', 'aaaa', 'again', '--sync');
  expect((await home.run(['subagent', 'resume', 'aaaa'])).stderr).toContain('earlier_result in: subagent status');
  expect(await home.json('subagent', 'status', 'aaaa')).toMatchObject({ earlier_result: 'first', result: 'second' });
});
