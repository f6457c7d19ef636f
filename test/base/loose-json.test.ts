import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readPreferences, savePreferences } from '../../src/app/preferences/preferences.ts';
import { makeHome } from '../helpers/home.ts';

const loose = (fields: string) => `{\r\n  // Mine\r\n  ${fields}, /* too */\r\n}`;

test('routines.json may have comments and trailing commas, and a change keeps them in a copy', async () => {
  const home = makeHome();
  const text = `\uFEFF[${loose('"id": "a", "schedule": "hourly", "action": "agent http://x"')},]`;
  home.write('cache/routines.json', text);
  expect(await home.json('routines', 'list')).toMatchObject([{ id: 'a', action: 'agent http://x' }]);
  for (const verb of ['disable', 'enable']) await home.arka('routines', verb, 'a');
  expect(JSON.parse(home.read('cache/routines.json'))).toMatchObject([{ id: 'a', enabled: true }]);
  const copies = readdirSync(home.cache).filter((name) => name.startsWith('routines.json.'));
  expect(copies.map((name) => home.read(`cache/${name}`))).toEqual([text.slice(1)]);
});

test('so may config.json, skill.json and dashboard.json', async () => {
  const home = makeHome();
  home.write('config/config.json', loose('"defaults": {"AGENT_NAME": "ann",}'));
  home.write('config/skills/hi/skill.json', loose('"type": "command", "entry": "echo hi"'));
  home.write('config/dashboard.json', loose('"sort": "name"'));
  expect(home.context().settings.agentName).toBe('ann');
  expect(await home.arka('skills', 'run', 'hi')).toBe('hi\n');
  await savePreferences(home.context(), { theme: 'dark' });
  expect(readPreferences(home.context()).preferences).toMatchObject({ sort: 'name', theme: 'dark' });
});

test.each(['', '\uFEFF\r\n', '// None yet\n'])('a settings file that holds %j sets nothing', async (text) => {
  const home = makeHome();
  for (const name of ['mcp', 'config', 'dashboard']) home.write(`config/${name}.json`, text);
  expect(await home.run(['mcp', 'list', '--json'])).toMatchObject({ code: 0, stdout: '[]\n', stderr: '' });
  expect(readPreferences(home.context()).damage).toBeUndefined();
  await savePreferences(home.context(), { theme: 'dark' });
  expect(readPreferences(home.context()).preferences.theme).toBe('dark');
});

test('an empty routines.json is damaged, as its routines may have been lost', async () => {
  const home = makeHome();
  home.write('cache/routines.json', '');
  expect((await home.run(['routines', 'list'])).stderr).toContain('it is empty');
});
