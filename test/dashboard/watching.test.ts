import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDashboard, selectedRow, storeChat, storeRun } from '../helpers/dashboard.ts';
import { makeHome, untilFile } from '../helpers/home.ts';

test("shows other processes' changes, in folders that are missing at first or are deleted and made again", async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo Result' });
  const screen = await openDashboard(home);
  await home.arka('session', 'push', 'sms', 'one', 'user', 'First text');
  await screen.waitFor('First text');
  await home.spawn('A first task');
  await home.arka('routines', 'add', 'hourly', 'stretch', '--name', 'move');
  await home.arka('heartbeat', 'ping', 'backup.done');
  await screen.waitFor((shown) =>
    ['A first task', 'move stretch', 'nothing runs them'].every((text) => shown.includes(text)),
  );

  rmSync(home.config, { recursive: true });
  await screen.waitFor('No chats yet');
  await home.arka('session', 'push', 'sms', 'two', 'user', 'Second text');
  await screen.waitFor('Second text');
  await home.arka('session', 'push', 'sms', 'two', 'user', 'Third text');
  await screen.waitFor('Third text');
});

test('a list that is not focused shows its newest rows', async () => {
  const home = makeHome();
  for (let index = 0; index < 9; index++) storeRun(home, `aaaaaaaaa${index}`);
  const screen = await openDashboard(home, { columns: 80, rows: 24 });
  screen.press('2', 'G', '1');
  await screen.waitFor('Welcome');
  storeRun(home, 'bbbbbbbbbb', { task: 'The newest', created: Date.now() / 1000 });
  expect(await screen.waitFor('The newest')).toContain('10 sub-agents');
});

test('names a damaged file, lists the rest, and recovers when a writer finishes rewriting in place', async () => {
  const home = makeHome();
  storeChat(home, 'good', ['fine']);
  const file = storeChat(home, 'torn', ['old'], 10);
  const screen = await openDashboard(home);
  writeFileSync(file, '{"key": "cli:to');
  screen.press('!');
  await screen.waitFor('Damaged: cli_torn.json');
  storeChat(home, 'torn', ['whole again']);
  await screen.waitFor('Nothing needs you');
  screen.press('escape', 'g');
  expect(await screen.waitFor('whole again')).toContain('cli:good');
});

test('follows the cache folder when Python Arka moves it, and offers to merge what is stranded', async () => {
  const home = makeHome({ CACHE_DIR: '' });
  home.write('.cache/arka/subagents/aaaaaaaaaa.json', {
    id: 'aaaaaaaaaa',
    task: 'Left behind',
    status: 'done',
    created: 1,
  });
  const screen = await openDashboard(home);
  await screen.waitFor('Left behind');
  mkdirSync(`${home.root}/.cache/fish-agent`);
  await screen.waitFor('1 needs you');
  screen.press('!', 'r', '2');
  await screen.waitFor('Left behind');
  expect(home.has('.cache/fish-agent/subagents/aaaaaaaaaa.json')).toBe(true);
});

test('looking at a chat is not activity, and its context shows what is in and the idle reset', async () => {
  const home = makeHome({ MESSAGE_SESSION_IDLE_MINUTES: '5', AGENT_COMMAND: 'cat' });
  storeChat(
    home,
    'busy',
    Array.from({ length: 14 }, (_, index) => `Turn ${index + 1}.`),
    90,
  );
  storeChat(home, 'idle', ['Long ago'], 360);
  const screen = await openDashboard(home);
  screen.press('c');
  const shown = await screen.waitFor('the last 14 of 14');
  expect(shown).toMatch(/recent · \d+ tokens[\s\S]*USER: Turn 1\./);
  expect(shown).toMatch(/Idle reset +in 3m/);
  screen.press('j');
  await screen.waitFor('due: the next turn starts afresh');
  screen.type('pBack again\r');
  await screen.waitFor('Pushed');
  expect(await home.arka('session', 'context', 'cli', 'idle')).toBe('Channel: cli / idle\nUSER: Back again\n');
  screen.press('u');
  await screen.waitFor('Restored 1 turn');
});

test('marks a chat unread until it is looked at, also across a restart', async () => {
  const home = makeHome();
  storeChat(home, 'mine', ['hello'], 10);
  const first = await openDashboard(home);
  first.press('q');
  await first.exited;
  await home.arka('session', 'push', 'cli', 'other', 'user', 'While you were out');
  await home.arka('session', 'push', 'cli', 'mine', 'assistant', 'NO_REPLY');
  const screen = await openDashboard(home);
  expect(screen.screen()).toMatch(/∅ cli:mine +silent.*\n.*● cli:other +1/);
  screen.press('j');
  await screen.waitForGone('● cli:other');
  screen.press('k');
});

test('streams an answer into the transcript, and stores it even if the dashboard quits', async () => {
  const home = makeHome({ AGENT_COMMAND: `printf 'It is '; ${untilFile('go')}; echo green.` });
  const screen = await openDashboard(home);
  screen.type('aIs staging green?\r');
  expect(await screen.waitFor('It is▌')).toContain('typing');
  screen.press('q');
  await screen.exited;
  home.write('go', '');
  await expect.poll(() => home.turns('cli', 'default')).toMatchObject([{ role: 'user' }, { text: 'It is green.' }]);
});

test('says why a message got no reply', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo out of credit >&2; exit 7' });
  const screen = await openDashboard(home);
  screen.type('aHello\r');
  await screen.waitFor('No reply: AGENT_COMMAND exited with code 7: out of credit');
});

test('follows a live log, holds its place when scrolled up, and follows again at the bottom', async () => {
  const home = makeHome({
    AGENT_COMMAND: `seq -f 'line %g' 100; ${untilFile('more')}; seq -f 'line %g' 101 200; ${untilFile('never')}`,
  });
  await home.spawn('Count');
  const screen = await openDashboard(home);
  screen.press('2', 'r');
  await screen.waitFor(/following[\s\S]*line 100/);
  screen.press('k', 'k');
  await screen.waitFor((shown) => shown.includes('paused') && !shown.includes('line 99'));
  home.write('more', '');
  await expect
    .poll(() =>
      home
        .arka('subagent', 'list', '--json')
        .then(async (list) => home.arka('subagent', 'logs', JSON.parse(list)[0].id)),
    )
    .toContain('line 200');
  screen.press('j');
  expect(await screen.waitFor('line 99')).not.toContain('line 100');
  screen.press('G');
  await screen.waitFor(/following[\s\S]*line 200/);
});

test('reaches both ends of a 50 MB log, and scrolls across its parts without a gap', async () => {
  const home = makeHome();
  storeRun(home, 'aaaaaaaaaa', { pid: 1, pid_start: 'gone' });
  const log = home.write('cache/subagents/aaaaaaaaaa.log', '');
  const event = (number: number) =>
    `${JSON.stringify({ type: 'text', text: `step ${number}.\n`, ts: 1, pad: 'x'.repeat(10_000) })}\n`;
  for (let start = 1; start <= 5000; start += 100)
    appendFileSync(log, Array.from({ length: 100 }, (_, index) => event(start + index)).join(''));
  const screen = await openDashboard(home, { rows: 24 });
  const steps = () => [...screen.screen().matchAll(/step (\d+)\./g)].map((match) => Number(match[1]));
  screen.press('2', 'enter');
  await screen.waitFor('step 5000.');
  screen.type('k'.repeat(200));
  await screen.waitFor(() => steps().at(-1) === 4800);
  expect(steps()).toEqual(steps().map((_, index) => steps()[0] + index));
  screen.press('g');
  await screen.waitFor('step 1.');
  screen.type('j'.repeat(200));
  await screen.waitFor(() => steps()[0] === 201);
  screen.press('G');
  await screen.waitFor('step 5000.');
});

test('searches names and transcripts, past the chats of the first frame', async () => {
  const home = makeHome();
  for (let index = 0; index < 300; index++) storeChat(home, `chat${index}`, [`Text ${index}`], index);
  storeChat(home, 'oldest', ['The Blue  Heron lands', ...Array.from({ length: 39 }, () => 'filler')], 1000);
  const screen = await openDashboard(home);
  screen.type('/blue heron\r');
  await selectedRow(screen, 'cli:oldest');
  await screen.waitFor((shown) => shown.includes('1 of 301 ') && shown.includes('The Blue  Heron lands'));
  screen.press('escape');
  await screen.waitFor('cli:chat299');
  await selectedRow(screen, 'cli:oldest');
  screen.type('/nowhere');
  await screen.waitFor('No match');
});
