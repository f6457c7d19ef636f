import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { addRoutine } from '../../src/routines/change-routines.ts';
import { runRoutineInBackground } from '../../src/routines/running/run-routine.ts';
import { type Home, makeHome } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';

const stored = (home: Home) => JSON.parse(home.read('cache/routines.json'));

test('a one-off is echoed back in local time', async () => {
  const home = makeHome({ TZ: 'Asia/Tokyo' });
  const year = new Date().getFullYear() + 2;
  const said = await home.arka('routines', 'add', `${year}-03-01`, '2:30pm', 'call', 'Ann');
  expect(said).toContain(`once ${year}-03-01 14:30 → agent 'call Ann'\nNext run: ${year}-03-01 14:30 (in `);
  expect(stored(home)[0].schedule).toBe(`once ${year}-03-01T05:30:00Z`);
});

test.each([
  [['9am'], true],
  [['every 15m'], true],
  [['in 20m'], false],
  [['weekdays 8am'], false],
  [['9am', '--tz', 'Asia/Tokyo'], false],
  [['9am', '--cwd', '.'], false],
])("%j is on, and on for Python Arka's timers: %s", async (words, isShared) => {
  const home = makeHome();
  await home.arka('routines', 'add', ...words, 'stretch', '--name', 'a');
  const states = async () => [(await home.json('routines', 'list'))[0].enabled, stored(home)[0].enabled];
  expect(await states()).toEqual([true, isShared]);
  await home.arka('routines', 'disable', 'a');
  expect(await states()).toEqual([false, false]);
  await home.arka('routines', 'enable', 'a');
  expect(await states()).toEqual([true, isShared]);
});

test.each([
  [['--tz', 'Mars/Olympus'], 'not a time zone'],
  [['--cwd', 'nowhere'], 'there is no folder'],
  [['--allow', 'everything'], 'everything'],
  [['--allow', 'write', '--command'], 'nothing to allow'],
])('%j is refused, and nothing is stored', async (options, cause) => {
  const home = makeHome();
  const { code, stderr } = await home.run(['routines', 'add', '9am', 'true', ...options]);
  expect([code > 0, stderr, home.has('cache/routines.json')]).toEqual([true, expect.stringContaining(cause), false]);
});

test("a replacement inherits no grant, and a program replaces none of a person's", async () => {
  const home = makeHome();
  const add = (more) => addRoutine(home.context(), { schedule: '9am', task: 'true', name: 'a', ...more });
  for (const own of [{ command: true }, { allow: ['write'] }]) {
    await add(own);
    await expect(add({ byProgram: true })).rejects.toThrow('shell command, has grants');
  }
  await add({});
  expect(stored(home)[0]).not.toHaveProperty('allow');
});

test('a task works in its folder, keeps its last results, and fails once the folder is gone', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo x >> count; wc -l < count | tr -d " "' });
  home.write('shop/count', '');
  const added = await home.run(['routines', 'add', '9am', 'count', '--name', 'a', '--cwd', 'shop', '--allow', 'write']);
  expect(added.stderr).toContain('The grants have no effect');
  for (let run = 0; run < 3; run++) await home.arka('routines', 'run', 'a');
  expect((await home.json('routines', 'show', 'a')).results.map(({ text }) => text)).toEqual(['3', '2', '1']);
  expect(await home.arka('routines', 'show', 'a')).toMatch(/works in .*shop\n.*done {2}sub-agent \w+\n {2}3\n/s);
  rmSync(`${home.root}/shop`, { recursive: true });
  expect(await home.run(['routines', 'run', 'a'])).toMatchObject({ code: 1, stderr: expect.stringContaining('shop') });
});

test('a command works in its folder', async () => {
  needs('fish');
  const home = makeHome();
  for (const base of ['.local/share', '.cache']) home.write(`${base}/fish/generated_completions/.keep`, '');
  await home.arka('routines', 'add', '9am', '--command', 'pwd', '--name', 'a', '--cwd', '~/.cache');
  expect(await home.arka('routines', 'run', 'a')).toContain(`${home.root}/.cache\n`);
});

test("a run has its routine's grants, and its agent's folder; its agent's grants only if a person added it", async () => {
  const home = makeHome({ OPENAI_API_KEY: 'k', OPENAI_API_BASE: 'http://127.0.0.1:0/v1' });
  home.write('config/agents/default.md', '---\nallow: [write]\ncwd: ~/config\n---\n');
  const runOf = async (name, more) => {
    await addRoutine(home.context(), { schedule: '9am', task: 'tidy', name, ...more });
    return home.record((await runRoutineInBackground(home.context(), name)).runId);
  };
  expect(await runOf('a', { allow: ['shell:ls'] })).toMatchObject({ allow: ['shell:ls', 'write'], cwd: home.config });
  expect(await runOf('b', { byProgram: true })).not.toHaveProperty('allow');
});

test.each([{ agent: 'gemini' }, { model: 'groq:mine' }, { isolate: true }])(
  "a routine with %o, which Python Arka's timers would ignore, is stored as off for them",
  async (option) => {
    const home = makeHome();
    const routine = { id: 'a', schedule: '09:00', action: "agent 'Tidy up'", enabled: false, ...option };
    home.write('cache/routines.json', [routine]);
    await home.arka('routines', 'enable', 'a');
    expect(JSON.parse(home.read('cache/routines.json'))).toEqual([{ ...routine, scheduler_only: true }]);
  },
);
