import { expect, test } from 'vitest';
import { addRoutine } from '../../src/routines/change-routines.ts';
import { type Home, makeHome } from '../helpers/home.ts';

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
  [['--cwd', 'nowhere'], 'nowhere is not a folder'],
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
  for (const own of [{ command: true }, { allow: 'write' }]) {
    await add(own);
    await expect(add({ byProgram: true })).rejects.toThrow('shell command or has grants');
  }
  await add({});
  expect(stored(home)[0]).not.toHaveProperty('allow');
});
