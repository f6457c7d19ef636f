import { mkdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard, storeChat } from '../helpers/dashboard.ts';
import { makeHome } from '../helpers/home.ts';

test('a key whose action fails at once shows why, and the dashboard stays open', async () => {
  const home = makeHome();
  mkdirSync(home.config, { recursive: true });
  symlinkSync('agents', `${home.config}/agents`);
  const screen = await openDashboard(home);
  screen.press('s');
  await screen.waitFor('Not done');
  screen.press('?');
  await screen.waitFor('searches them');
});

test("the footer of a full page names the user's own key for going back", async () => {
  const home = makeHome();
  home.write('config/dashboard.json', { keys: { back: 'Z' } });
  const screen = await openDashboard(home);
  screen.press('?');
  await screen.waitFor('↑↓ scroll');
  expect(screen.lines().at(-1)).toContain('Z back');
});

test("an action without a key is named by the user's own key for the command list", async () => {
  const home = makeHome();
  home.write('config/dashboard.json', { keys: { palette: 'P', 'new-chat': [] } });
  await (await openDashboard(home)).waitFor('No chats yet. P starts one.');
});

test('an editor that a signal ends is reported as such', async () => {
  const home = makeHome({ EDITOR: 'kill -TERM $$;' });
  storeChat(home, 'one', ['hello']);
  const screen = await openDashboard(home);
  screen.press('p');
  screen.type('\x0f');
  await screen.waitFor('was ended by SIGTERM');
});

test('a new routine shows the warnings that the command gives, and its form stays closed', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  const screen = await openDashboard(home);
  screen.type('3ncheck disk\tdaily 9am\ttelegram:1\r');
  await screen.waitFor(/Done, with a warning.*Added routine.*No bridge is fetching for telegram/s);
  expect(screen.screen()).not.toContain('New routine');
});
