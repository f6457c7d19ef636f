import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard, selectedRow, storeChat, storeRun } from '../helpers/dashboard.ts';
import { makeHome } from '../helpers/home.ts';

test('remembers the theme, the sort order and the bell, and keeps key overrides', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  home.write('config/dashboard.json', '\ufeff{\r\n"keys": {"push": "r", "quit": ["Q"]}, "note": "mine"}');
  storeChat(home, 'zebra', ['z']);
  storeChat(home, 'ant', ['a'], 10);
  const first = await openDashboard(home);
  first.press('o', 'T', 'B', 'Q');
  await first.exited;
  expect(JSON.parse(home.read('config/dashboard.json'))).toMatchObject({
    sort: 'name',
    theme: 'dark',
    notify: false,
    note: 'mine',
  });
  expect(statSync(`${home.config}/dashboard.json`).mode & 0o777).toBe(0o600);

  const screen = await openDashboard(home);
  await selectedRow(screen, 'cli:ant');
  expect(screen.lines().at(-1)).toMatch(/^ r push(?!.*reset).*Q quit/);
  await home.spawn('Quiet');
  await screen.waitFor('is done');
  screen.press('r');
  await screen.waitFor('Push a turn to cli:ant');
  expect(screen.raw()).not.toContain('\x07');
});

test("takes in an edit to the preferences, and another dashboard's dismissals, while it is open", async () => {
  const home = makeHome();
  storeRun(home, 'aaaaaaaaaa', { status: 'failed' });
  const [first, second] = [await openDashboard(home), await openDashboard(home)];
  await second.waitFor('1 needs you');
  second.press('1');
  first.press('!', 'd', 'q');
  home.write('config/dashboard.json', { keys: { push: 'i' } });
  await second.waitFor((shown) => shown.includes(' i push') && !shown.includes('needs you'));
});

test('starts with a broken preferences file, names it, and keeps it aside when a preference is saved', async () => {
  const home = makeHome();
  home.write('config/dashboard.json', '{"theme": ');
  const screen = await openDashboard(home);
  screen.press('!');
  await screen.waitFor('Damaged: dashboard.json');
  screen.press('T', 'q');
  await screen.exited;
  const aside = readdirSync(home.config).find((name) => name.includes('.damaged-'));
  expect(home.read(`config/${aside}`)).toBe('{"theme": ');
  expect(JSON.parse(home.read('config/dashboard.json'))).toEqual({ theme: 'dark' });
});

test('draws with no colour under NO_COLOR, and only ASCII with --ascii', async () => {
  const home = makeHome({ AGENT_COMMAND: 'printf -- "- one\\n\\n> two\\n"' });
  await home.spawn('A task that is far too long to fit into its row of the list', '--sync', '--session-channel', 'cli');
  const screen = await openDashboard(home, { args: ['--ascii'], env: { NO_COLOR: '1' }, columns: 80, rows: 24 });
  for (const [key, text] of [
    ['c', 'Context of'],
    ['2', 'Sub-agent '],
    ['h', 'Heartbeat'],
    ['?', 'Keys'],
    [':', 'Commands'],
  ]) {
    screen.press(key);
    await screen.waitFor(text);
  }
  expect(screen.raw()).not.toMatch(/[\x80-\uffff]/);
  expect(screen.raw()).not.toMatch(/\[[34]8;/);
});

test('--read-only changes nothing, and says so', async () => {
  const home = makeHome();
  storeChat(home, 'a', ['hello']);
  const screen = await openDashboard(home, { args: ['--read-only'] });
  expect(screen.screen()).toContain('READ-ONLY');
  expect(screen.lines().at(-1)).not.toMatch(/push|reset|spawn/);
  screen.press('r', 'y');
  screen.press('d');
  await screen.waitFor('This dashboard is read-only');
  screen.type(':chat');
  expect(await screen.waitFor('Sort chats')).not.toContain('Delete the chat');
  screen.press('enter');
  screen.press('T', 'q');
  await screen.exited;
  expect(readdirSync(home.root, { recursive: true })).toEqual([
    'config',
    'config/message-sessions',
    'config/message-sessions/cli_a.json',
  ]);
});
