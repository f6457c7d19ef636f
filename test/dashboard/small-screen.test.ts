import { expect, onTestFinished, test } from 'vitest';
import { todaysCost } from '../../src/dashboard/text/costs.ts';
import { UNSTYLED } from '../../src/dashboard/text/theme.ts';
import { openDashboard, selectedRow, storeChat, storeRun } from '../helpers/dashboard.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';

const SMALL = { columns: 80, rows: 24 };

test('started runs lead the queue, and one that waits for another says for which', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('go'), SUBAGENT_MAX: '1' });
  const { id } = await home.json('subagent', 'spawn', 'One');
  await home.arka('subagent', 'spawn', '--queue', 'Two');
  await home.arka('subagent', 'spawn', '--after', id, 'Three');
  const screen = await openDashboard(home, SMALL);
  screen.press('2');
  await screen.waitFor('1/1, 2 queued');
  await screen.waitFor(new RegExp(`One .*\\n.*Two +queued #1 .*\\n.*Three +after ${id.slice(0, 6)}`));
  screen.press('j');
  await selectedRow(screen, 'Two');
  expect(screen.screen()).not.toMatch(/open step|resume/);
  home.write('go', '');
  await screen.waitFor(/Three +done/);
});

test('a folded pane keeps its warning, in fewer words', async () => {
  const home = makeHome();
  for (let chat = 0; chat < 20; chat++) storeChat(home, `chat${chat}`, ['hi']);
  await home.arka('routines', 'add', 'daily 9am', 'Sum up');
  const screen = await openDashboard(home, SMALL);
  await screen.waitFor(/── 3 Routines \(1\) ─+ none will run ──/);
});

test('a narrow header says what happened before it counts', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'telegram', '1', 'user', 'hi');
  const screen = await openDashboard(home, { columns: 50, rows: 24 });
  await screen.waitFor(/♥ got a message in telegram (just now|\d+s ago) *\n/);
});

test("a chat's last line has no Markdown marks, and keeps the stars of sums and globs", async () => {
  const home = makeHome();
  storeChat(home, 'a', ['?', '## All **is well**']);
  storeChat(home, 'b', ['?', '2**3**4 in **/x/**']);
  const screen = await openDashboard(home, { columns: 160 });
  await screen.waitFor(/cli:a +All is well /);
  await screen.waitFor(/cli:b +2\*\*3\*\*4 in \*\*\/x\/\*\* /);
});

test('a read-only dashboard names no key that it has turned off', async () => {
  const home = makeHome();
  storeChat(home, 'a', ['hello'], 0, 'telegram');
  storeRun(home, 'aaaaaaaaaa', { status: 'failed', exit_code: 1 });
  await home.arka('session', 'pause', 'telegram', 'a');
  await home.arka('routines', 'add', 'daily', 'Task');
  const screen = await openDashboard(home, { columns: 160, rows: 45, args: ['--read-only'] });
  for (const [key, shown, named] of [
    ['1', '○ paused', /R reply|unpause|s spawns/],
    ['2', 'Sub-agent aaaa', /r resume/],
    ['3', 'the scheduler is off', /starts it/],
    ['4', '○ off.', /starts it/],
    ['!', 'Failed: Task', /r continue|r reply/],
    ['?', 'Show the keys', /Delete the chat|Approve|Add a routine/],
  ] as const) {
    screen.press(key);
    expect(await screen.waitFor(shown)).not.toMatch(named);
  }
});

test('five runs that ask for the same can be told apart in Needs you', async () => {
  const asking = { calls: [['shell', { command: 'npm test -- --reporter=dot' }]] };
  const provider = await startProvider(new Array(5).fill(asking));
  onTestFinished(provider.close);
  const home = makeHome({ ...provider.env, SUBAGENT_MAX: '5' });
  const tasks = ['cart', 'login', 'search', 'billing', 'export'].map(
    (name) => `Fix the failing tests of the ${name} page`,
  );
  await Promise.all(tasks.map((task) => home.spawn(task)));
  const screen = await openDashboard(home, SMALL);
  screen.press('!');
  await screen.waitFor((text) => tasks.every((task) => text.includes(`To approve: ${task}`)));
  await screen.waitFor('▌ npm test -- --reporter=dot');
});

test('the footer names an ended run by its task, and the notification only by its id', async () => {
  const home = makeHome({ AGENT_COMMAND: 'true' });
  const screen = await openDashboard(home, SMALL);
  await home.spawn('Tidy the docs');
  await screen.waitFor('"Tidy the docs" is done');
  await expect.poll(() => screen.raw()).toMatch(/\]9;Arka: Sub-agent \w{6} is done/);
});

test("a named chat's state is not cut off with its id", async () => {
  const home = makeHome();
  storeChat(home, '27182818284', ['hi'], 0, 'telegram');
  await home.arka('session', 'set', 'telegram', '27182818284', '--title', 'Ann');
  const screen = await openDashboard(home, SMALL);
  screen.press('space');
  await selectedRow(screen, 'Ann paused tele');
});

test("another home's processes take no rows from this one's panes", async () => {
  const other = makeHome({ AGENT_COMMAND: untilFile('go') });
  for (const task of ['One', 'Two']) await other.spawn(task);
  const screen = await openDashboard(makeHome(), SMALL);
  await screen.waitFor(/5 Processes.*\n│ +other .*\n╰/);
  other.write('go', '');
});

test('the header does not call a silence a reply', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'telegram', '1', 'assistant', '[SILENT]');
  const screen = await openDashboard(home, SMALL);
  await screen.waitFor('♥ stayed silent in telegram');
  await home.arka('session', 'push', 'telegram', '1', 'assistant', 'Hello');
  await screen.waitFor('♥ replied in telegram');
});

test('last lines stand in one column, on screen and in the snapshot, whatever the names', async () => {
  const home = makeHome();
  storeChat(home, 'a', ['Last one']);
  storeChat(home, '27182818284', ['Last two'], 0, 'telegram');
  await home.arka('session', 'set', 'telegram', '27182818284', '--title', 'A title that is much too long');
  const screen = await openDashboard(home, { columns: 180 });
  for (const text of [await screen.waitFor('A title'), (await home.run(['tui'])).stdout]) {
    const starts = text.split('\n').flatMap((line) => (/cli:a +Last|284 +Last/.test(line) ? line.indexOf('Last') : []));
    expect(starts).toEqual([starts[0], starts[0]]);
  }
});

test.each(['2', '!'])('in pane %s, a diff to approve gets the whole width', async (pane) => {
  const line = "links.add('docs', 'https://example.com/docs', { ttl: 50 });";
  const provider = await startProvider([{ calls: [['write_file', { path: 'a.js', content: `${line}\n` }]] }, 'Done']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  await home.spawn('Add a link');
  const screen = await openDashboard(home, SMALL);
  await screen.waitFor('1 needs you');
  screen.press(pane);
  await screen.waitFor(`+${line}`);
  screen.press('y');
  await expect.poll(() => home.has('a.js')).toBe(true);
});

test('no hint in the form for a routine is cut', async () => {
  const screen = await openDashboard(makeHome(), SMALL);
  screen.press('3', 'n');
  await screen.waitFor(/or cron[\s\S]*telegram:987654321[\s\S]*Asia\/Tokyo[\s\S]*folder's repository/);
});

test('with runs and no chats, it opens on the runs and does not say that nothing has happened', async () => {
  const home = makeHome({ AGENT_COMMAND: untilFile('go') });
  await home.spawn('Fix the tests');
  const screen = await openDashboard(home, SMALL);
  await selectedRow(screen, 'Fix the tests');
  expect(screen.screen()).not.toMatch(/Welcome|no activity|unknown today/);
  home.write('go', '');
});

test('a new request keeps its key beside the notice, and Needs you says whose it is', async () => {
  const provider = await startProvider([{ calls: [['shell', { command: 'ls' }]] }, 'Done']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  const screen = await openDashboard(home, SMALL);
  screen.press('2');
  await home.spawn('Look around the whole project');
  await screen.waitFor(/asks for approval +y approve/);
  await screen.waitFor(/│ y approve · n deny · N deny, say why +│/);
  expect(screen.screen()).not.toContain('1 line');
  screen.press('!');
  await screen.waitFor('To approve: Look around the whole project · run ls');
  screen.press('y');
  await screen.waitFor('Nothing needs you');
});

test('tasks that start alike show where they differ, in the list and in Needs you', async () => {
  const home = makeHome();
  const start = 'Add input validation and tests to all of the request handlers in the';
  storeRun(home, 'aaaaaaaaaa', { task: `${start} users module`, status: 'failed' });
  storeRun(home, 'bbbbbbbbbb', { task: `${start} orders module`, status: 'failed' });
  storeRun(home, 'cccccccccc', { task: 'Fix the flaky expiry test' });
  storeRun(home, 'dddddddddd', { task: 'Fix the login page' });
  const screen = await openDashboard(home, SMALL);
  const shown = await screen.waitFor(/✗ Add in\w*… users module/);
  for (const row of [/✗ Add in\w*… orders module/, /✓ Fix the flaky/, /✓ Fix the login page/])
    expect(shown).toMatch(row);
  screen.press('!');
  await screen.waitFor(/Failed: Add input validation.*… orders module/);
  expect((await home.run(['tui'])).stdout).toMatch(/Add input validation.*… users module/);
});

test("the header gives today's cost in cents, and rounds a lower bound down", () => {
  const shown = (cost, unknown = 0) => todaysCost({ usage: { today: { cost, unknown } } }, UNSTYLED);
  expect([shown(0.0785), shown(0.0785, 1), shown(0.29, 1), shown(0.003)]).toEqual([
    '$0.08 today',
    '≥$0.07 today',
    '≥$0.29 today',
    '$0.003 today',
  ]);
});
