import { expect, test } from 'vitest';
import { openDashboard, selectedRow } from '../helpers/dashboard.ts';
import { makeHome, untilFile } from '../helpers/home.ts';

test('push a turn, reset the chat, spawn a sub-agent, watch it, quit, and find its result later', async () => {
  const home = makeHome({
    AGENT_COMMAND: `echo 'First half.'; ${untilFile('more')}; echo 'Second half.'; ${untilFile('end')}; echo 'The end.'`,
  });
  const screen = await openDashboard(home);
  expect(screen.screen()).toContain('arka tui --demo');

  screen.type('pIs staging green?\r');
  await selectedRow(screen, 'cli:default');
  await screen.waitFor(/│ {3}Is staging green\?/);
  expect(await home.turns('cli', 'default')).toMatchObject([{ role: 'user', text: 'Is staging green?' }]);

  screen.press('r');
  await screen.waitFor('Reset cli:default?');
  screen.press('y');
  await screen.waitFor('brings back 1 turn');
  expect(await home.arka('session', 'context', 'cli', 'default')).toBe('(no session context)\n');

  screen.press('s');
  await screen.waitFor('● attach cli:default');
  screen.type('Write the notes\r');
  expect(await screen.waitFor('First half.')).not.toContain('Second half.');
  home.write('more', '');
  await screen.waitFor('Second half.');

  screen.press('q');
  expect(await screen.exited).toBe(0);
  home.write('end', '');
  const [{ id }] = await home.json('subagent', 'list');
  expect(await home.arka('subagent', 'wait', id)).toBe('First half.\nSecond half.\nThe end.\n');

  const later = await openDashboard(home);
  await later.waitFor(`sub-agent ${id.slice(0, 6)}`);
  later.press('2');
  await later.waitFor((shown) => shown.includes('✓ done') && shown.includes('The end.'));
});

test("shows all of Python Arka's data, and changes none of it", async () => {
  const home = makeHome();
  home.copyPythonHome();
  const before = home.read('cache/subagents/8adb3e587a.json');
  const screen = await openDashboard(home, { columns: 160, rows: 45 });
  const chats = [
    'cli:default',
    'sms:idle',
    'discord:team room#7',
    'Release 1.4 webhook:slack',
    'telegram:123456789',
    'telegram:987654321',
  ];
  const runs = [
    'List open pull requests',
    'Draft the release notes',
    'Check the staging logs',
    "Summarize today's git log",
  ];
  for (const text of [
    ...chats,
    ...runs,
    '423de0ac',
    'every 15m',
    'daily_brief',
    "résumé of what's new",
    '3 MCP configured',
    '6 sessions',
  ]) {
    expect(screen.screen()).toContain(text);
  }
  screen.press('G');
  await screen.waitFor('部署完成 — café ✓');
  screen.press('2', 'G');
  await screen.waitFor('• add café docs');
  screen.press('h');
  await screen.waitFor(/04:55:50 +pinged by hand/);
  screen.press('q');
  await screen.exited;
  expect(home.read('cache/subagents/8adb3e587a.json')).toBe(before);
});

test('without a terminal it prints one plain snapshot', async () => {
  const home = makeHome();
  home.copyPythonHome();
  const text = await home.arka('tui');
  expect(text).toMatch(/^arka .* 6 sessions/);
  expect(text).toMatch(/Sessions \(6\)\n +CHAT +LATEST +TURNS +LAST\n +cli:default +Three commits .* 3/);
  for (const title of ['Sub-agents', 'Routines', 'Webhook', 'Processes']) expect(text).toContain(`\n${title} (`);
  expect(text).not.toContain('\x1b');
  expect(home.has('cache/dashboard-marks.json')).toBe(false);
});
