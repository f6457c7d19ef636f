import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { concernsOf } from '../../../src/app/overview/concerns.ts';
import { OverviewReader } from '../../../src/app/overview/overview-reader.ts';
import { listSubagents } from '../../../src/runs/list-subagents.ts';
import { ARKA, type Home } from '../../helpers/home.ts';
import { ATTACHED, chatTurns } from '../runs.ts';
import { project } from './project.ts';

async function connect(home: Home, cwd: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [ARKA, 'mcp', 'serve'], env: home.env, cwd }),
  );
  onTestFinished(() => client.close());
  return async (action: string, args: object, name = 'arka_subagent') =>
    (await client.callTool({ name, arguments: { action, ...args } })).content[0].text;
}

test('an MCP client isolates and reads the diff, and cannot apply or lose it', async () => {
  const { home, cwd, commit } = project();
  commit('First', { 'web/a.txt': '' });
  home.write('script', 'echo new > b.txt');
  const call = await connect(home, cwd);
  const { id } = JSON.parse(await call('spawn', { task: 'Do it', isolate: true, sync: true }));
  expect(JSON.parse(await call('redo', { id, sync: true }))).toMatchObject({ attempt: 2, status: 'done' });
  for (const action of ['apply', 'discard', 'delete']) await call(action, { id });
  expect(JSON.parse(await call('diff', { id }))).toMatchObject({
    review: 'pending',
    files: [{ path: 'b.txt', added: 1 }],
  });
  expect(home.has('repo/b.txt')).toBe(false);
  await call('add', { schedule: 'daily 9am', task: 'Tidy', isolate: true }, 'arka_routines');
  expect(await home.json('routines', 'list')).toMatchObject([{ isolate: true, cwd }]);

  const below = await connect(home, join(cwd, 'web'));
  expect(await below('spawn', { task: 'Do it', isolate: true })).toContain('this server works only in');
  home.write('config/agents/default.md', '---\nisolate: true\n---\n');
  expect(await below('spawn', { task: 'Do it' })).toContain('this server works only in');
  const routine = { schedule: 'daily 9am', task: 'Sweep' };
  expect(await below('add', routine, 'arka_routines')).toContain('this server works only in');
});

test('a routine is isolated, and one that could not be is refused when it is added', async () => {
  const { home, cwd, commit } = project();
  commit('First');
  home.write('script', 'echo new > b.txt');
  const add = ['routines', 'add', 'daily 9am', 'Tidy', '--isolate', '--name', 'tidy'];
  expect((await home.run(add)).stderr).toContain('not in a git repository');
  expect((await home.run([...add, '--cwd', cwd, '--command'])).code).not.toBe(0);
  await home.arka(...add, '--cwd', cwd);
  await home.arka('routines', 'run', 'tidy');
  await expect.poll(() => home.json('subagent', 'list')).toMatchObject([{ changes: { added: 1 } }]);
  expect(home.has('repo/b.txt')).toBe(false);
});

test("an agent's file isolates, and its chat and Needs you say that the changes wait", async () => {
  const { home, cwd, commit, finish } = project();
  commit('First');
  home.write('config/agents/coder.md', '---\ncommand: echo new > b.txt; echo Added\nisolate: true\n---\n');
  const { id } = await finish('', 'spawn', 'Do it', '--agent', 'coder', '--cwd', cwd, ...ATTACHED);
  expect((await chatTurns(home)).at(-1).text).toBe('Added\n[Its changes (+1 −0) are in a copy, and wait for review.]');
  const concerns = () => {
    const overview = { ...new OverviewReader(home.context()).overview, runs: listSubagents(home.context()).items };
    return concernsOf(overview, Date.now() / 1000, 0).map(({ text }) => text);
  };
  expect(concerns()).toEqual(['To review: Do it (+1 −0)']);
  await home.arka('subagent', 'discard', id);
  expect(concerns()).toEqual([]);

  home.write('script', 'echo half > c.txt; exit 3');
  await home.run(['subagent', 'spawn', 'Try', '--isolate', '--cwd', cwd, '--sync']);
  expect(concerns()).toEqual(['Failed, to review: Try (+1 −0)']);

  const inPlace = await finish('', 'spawn', 'Look', '--cwd', cwd);
  expect((await home.run(['subagent', 'resume', inPlace.id, 'More', '--agent', 'coder'])).stderr).toContain('in place');
  expect(home.has('repo/b.txt')).toBe(false);
});
