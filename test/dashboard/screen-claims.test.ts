import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { listArkaProcesses } from '../../src/app/background/list-processes.ts';
import { identify } from '../../src/base/processes/process-identity.ts';
import { waitUntil } from '../../src/base/wait.ts';
import { openDashboard, storeChat } from '../helpers/dashboard.ts';
import { ARKA, makeHome, NODE } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';

test('a reply whose quotes fall from 30 deep is drawn, and the keys still work', async () => {
  const home = makeHome();
  storeChat(home, 'a', [
    '?',
    Array.from({ length: 30 }, (_, line) => `${'>'.repeat(30 - line)} line${line}`).join('\n'),
  ]);
  const screen = await openDashboard(home);
  await screen.waitFor('▌ line29');
  screen.press('q');
  expect(await screen.exited).toBe(0);
});

test('chats are listed by their real ids', async () => {
  const home = makeHome();
  const ids = ['team room', 'team  room', 'team_room', 'Иван', '+4915'];
  for (const id of ids) await home.arka('session', 'push', 'sms', id, 'user', 'hi');
  const screen = await openDashboard(home);
  for (const id of ids) expect(screen.screen()).toContain(` sms:${id}   `);
});

test.each(['13;2u', '13;5u', '13;3u', '27;2;13~'])(
  'Enter with a modifier, as ESC[%s, starts a new line',
  async (code) => {
    const screen = await openDashboard(makeHome());
    screen.type(`pone\x1b[${code}two`);
    await screen.waitFor(/› one .*\n.* {3}two /);
  },
);

test("the terminal's cursor is at the caret, and only while there is one", async () => {
  const screen = await openDashboard(makeHome());
  const isShown = () => screen.raw().lastIndexOf('\x1b[?25h') > screen.raw().lastIndexOf('\x1b[?25l');
  const beforeCursor = () => {
    const { cursorX, cursorY } = screen.xterm.buffer.active;
    return screen.xterm.buffer.active.getLine(cursorY).translateToString(false, 0, cursorX);
  };
  for (const [opens, prompt] of [
    ['p', '› '],
    ['/', ' / '],
    [':', ': '],
  ]) {
    screen.type(`${opens}日本x`);
    await screen.waitFor(() => beforeCursor().endsWith(`${prompt}日本x`) && isShown());
    screen.press('left', 'left');
    await screen.waitFor(() => beforeCursor().endsWith(`${prompt}日`));
    screen.press('escape');
    await screen.waitFor(() => !isShown());
  }
  expect(isShown()).toBe(false);
});

test('inside tmux with its defaults, Y fills its buffer', async () => {
  const program = needs('tmux');
  const home = makeHome();
  storeChat(home, 'a', ['?', 'the answer']);
  const tmux = (...args) =>
    execFileSync(program, ['-S', `${home.root}/tmux`, '-f', '/dev/null', ...args], { env: home.env, encoding: 'utf8' });
  tmux('new-session', '-d', NODE, ARKA, 'tui');
  const dashboard = Number(tmux('display-message', '-p', '#{pane_pid}'));
  onTestFinished(async () => {
    tmux('kill-server');
    // It saves its marks as it ends, which must not race with the removal of its home.
    await waitUntil(() => !identify(dashboard), 10_000);
  });
  const shows = () => expect.poll(() => tmux('capture-pane', '-p'), { timeout: 20_000 });
  await shows().toContain('the answer');
  tmux('send-keys', 'Y');
  await shows().toContain('Copied 10 characters');
  expect(tmux('show-buffer')).toBe('the answer');
});

test.each([
  [{ TMUX: 'none' }, 'Could not copy: tmux'],
  [{}, 'Asked the terminal to copy'],
])('with %j and no clipboard, Y does not claim to have copied', async (env, words) => {
  const home = makeHome();
  storeChat(home, 'a', ['?', 'the answer']);
  for (const tool of ['tmux', 'pbcopy']) chmodSync(home.write(`bin/${tool}`, '#!/bin/sh\nexit 1'), 0o755);
  const screen = await openDashboard(home, { env: { ...env, PATH: `${home.root}/bin:${home.env.PATH}` } });
  screen.press('Y');
  expect(await screen.waitFor(words)).not.toContain('Copied');
});

test("another home's webhook and scheduler are marked as such", async () => {
  needs('ps');
  const theirs = makeHome({ WEBHOOK_ENABLED: '1', WEBHOOK_TOKEN: 'a-made-up-token-for-tests', WEBHOOK_PORT: '0' });
  for (const service of ['webhook', 'routines']) {
    await theirs.arka(service, 'serve', '--background');
    onTestFinished(async () => void (await theirs.arka(service, 'stop')));
  }
  const pids = ['webhook', 'scheduler'].map((name) => Number(theirs.read(`cache/arka_${name}.pid`)));
  const ours = makeHome();
  const marks = async (home) =>
    (await listArkaProcesses({ ...home.context(), visiblePids: () => pids })).map(({ otherHome }) => otherHome);
  expect(await marks(theirs)).toEqual([undefined, undefined]);
  expect(await marks(ours)).toEqual([true, true]);
  const screen = await openDashboard(ours);
  screen.type(`5/${pids[0]}\r`);
  await screen.waitFor(/other webhook/);
  await screen.waitFor(/Home +Another's/);
});
