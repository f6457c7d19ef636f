import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { setAsideDamaged } from '../../../src/app/doctor/set-aside.ts';
import { findStrandedCache, mergeStrandedCache } from '../../../src/app/doctor/stranded-cache.ts';
import { thisProcess } from '../../../src/base/processes/process-identity.ts';
import { makeHome, PYTHON_HOME } from '../../helpers/home.ts';

const USED = '.cache/fish-agent';
const OLD = '.cache/arka';
const finished = (id, task) => ({ id, task, status: 'done', created: 1 });

function twoCaches() {
  const home = makeHome({ CACHE_DIR: '', XDG_CACHE_HOME: '~/.cache', SUBAGENT_TIMEOUT: '0.001' });
  for (const folder of [USED, OLD]) mkdirSync(join(home.root, folder), { recursive: true });
  const context = { ...home.context(), now: () => 2e9 };
  const strand = () => cpSync(join(PYTHON_HOME, 'cache'), join(home.root, OLD), { recursive: true });
  return { home, context, strand, read: (path) => JSON.parse(home.read(path)) };
}

test("moves Python's runs, routines and history, and leaves its other files", async () => {
  const { home, context, strand, read } = twoCaches();
  home.write(`${OLD}/memory.json`, []);
  expect(findStrandedCache(context)).toBeUndefined();
  strand();
  home.write(`${USED}/heartbeat.json`, { ts: 2e9, last_activity: 'new', history: [{ ts: 2e9, activity: 'new' }] });
  expect(findStrandedCache(context)).toBe(join(home.root, OLD));

  expect(await mergeStrandedCache(context)).toMatchObject({ subagents: 4, routines: 4, beats: 14, live: 0 });
  expect(findStrandedCache(context)).toBeUndefined();
  expect(home.has(`${OLD}/memory.json`)).toBe(true);
  expect(read(`${USED}/heartbeat.json`)).toMatchObject({ last_activity: 'new', history: { length: 15 } });
});

test('overwrites nothing, and doubles nothing when it is repeated after an interruption', async () => {
  const { home, context, read } = twoCaches();
  const routine = { id: 'disk', schedule: 'hourly', action: 'df' };
  home.write(`${USED}/subagents/aaaaaaaaaa.json`, finished('aaaaaaaaaa', 'in use'));
  home.write(`${USED}/routines.json`, [routine]);
  for (let merge = 0; merge < 2; merge++) {
    home.write(`${OLD}/subagents/aaaaaaaaaa.json`, finished('aaaaaaaaaa', 'stranded'));
    home.write(`${OLD}/subagents/aaaaaaaaaa.log`, 'its log');
    home.write(`${OLD}/subagents/aaaaaaaaaa.messages`, 'its messages');
    home.write(`${OLD}/routines.json`, [{ ...routine, action: 'du' }]);
    await mergeStrandedCache(context);
  }
  const names = readdirSync(join(home.root, USED, 'subagents'));
  const runs = names.filter((name) => name.endsWith('.json')).map((name) => read(`${USED}/subagents/${name}`));
  expect(runs.map(({ task }) => task).sort()).toEqual(['in use', 'stranded']);
  const { id } = runs.find(({ task }) => task === 'stranded');
  for (const kind of ['log', 'messages']) {
    expect(home.read(`${USED}/subagents/${id}.${kind}`)).toBe(`its ${kind}`);
    expect(home.has(`${OLD}/subagents/aaaaaaaaaa.${kind}`)).toBe(false);
  }
  expect(read(`${USED}/routines.json`)).toMatchObject([routine, { id: 'disk-2', action: 'du', enabled: false }]);
});

test('leaves a live run, and keeps damaged files', async () => {
  const { home, context } = twoCaches();
  const { pid, start } = thisProcess();
  home.write(`${OLD}/subagents/live.json`, { id: 'live', status: 'running', pid, pid_start: start });
  home.write(`${OLD}/subagents/torn.json`, '{"id":');
  home.write(`${OLD}/routines.json`, '[{');
  const merge = await mergeStrandedCache(context);
  expect(merge).toMatchObject({ live: 1, subagents: 1 });
  expect(home.has(`${OLD}/subagents/live.json`)).toBe(true);
  expect(home.read(`${USED}/subagents/torn.json`)).toBe('{"id":');
  expect(home.read(merge.notes[0].split('kept as ')[1])).toBe('[{');
  expect(findStrandedCache(context)).toBeUndefined();
});

test('a store that is linked to the one in use is not stranded', async () => {
  const { home, context } = twoCaches();
  home.write(`${USED}/subagents/a.json`, finished('a', 'only copy'));
  symlinkSync(join(home.root, USED, 'subagents'), join(home.root, OLD, 'subagents'));
  expect(findStrandedCache(context)).toBeUndefined();
  await mergeStrandedCache(context);
  expect(home.has(`${USED}/subagents/a.json`)).toBe(true);
});

test('sets a file aside only while it is damaged', async () => {
  const home = makeHome();
  const path = home.write('config/message-sessions/cli_a.json', '{"turns": [');
  expect(home.read(await setAsideDamaged(home.context(), path))).toBe('{"turns": [');
  expect(home.has(path)).toBe(false);
  home.write(path, { turns: [] });
  await expect(setAsideDamaged(home.context(), path)).rejects.toThrow('no longer damaged');
  await expect(setAsideDamaged(home.context(), home.write('notes.json', '{'))).rejects.toThrow("not one of Arka's");
});

test("a merged routine that Python Arka's timers would run at midnight stays off for them", async () => {
  const { home, context, read } = twoCaches();
  const routine = { id: 'a', schedule: 'weekdays 08:00', action: 'df', enabled: false, scheduler_only: true };
  home.write(`${OLD}/routines.json`, [routine]);
  await mergeStrandedCache(context);
  expect(read(`${USED}/routines.json`)).toEqual([routine]);
});
