import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { openDashboard, selectedRow } from '../helpers/dashboard.ts';
import { makeHome } from '../helpers/home.ts';

async function takePort() {
  const server = createServer();
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  return {
    port: String((server.address() as { port: number }).port),
    free: () => new Promise((closed) => server.close(closed)),
  };
}

test('sets up and starts the webhook, tests it, replays a failure, follows it to its turn, and restarts it', async () => {
  const { port, free } = await takePort();
  const home = makeHome({ WEBHOOK_PORT: port, WEBHOOK_COMMAND: '[ -e "$HOME/mended" ] && echo Pong' });
  const adoptServer = () => {
    const pid = Number(home.read('cache/arka_webhook.pid'));
    home.adopt(pid);
    return pid;
  };
  const screen = await openDashboard(home);
  screen.press('4', 'S');
  await screen.waitFor('needs WEBHOOK_ENABLED=1');
  screen.press('y');
  await screen.waitFor(/Not done[\s\S]*in use/);
  await free();
  screen.press('S');
  await screen.waitFor(`● 127.0.0.1:${port}`);
  await expect.poll(() => home.has('cache/arka_webhook.pid')).toBe(true);
  const pid = adoptServer();

  screen.type('tPing\r');
  await selectedRow(screen, '✗ failed');
  screen.press('r');
  await screen.waitFor('2 failed');
  expect(await screen.waitFor('was not answered')).not.toContain('✓ The message');
  home.write('mended', '');
  screen.press('!');
  expect(await selectedRow(screen, 'No reply to webhook:test')).toContain('1 needs you');
  await screen.waitFor(/│ Message[\s\S]*│ Ping[\s\S]*│ Server/);
  screen.press('r');
  await screen.waitFor('Nothing needs you');
  screen.press('4', 'g');
  await selectedRow(screen, '✓ answered');
  await screen.waitFor('3 in the last hour, 2 failed');
  screen.press('enter');
  await screen.waitFor(/▸ user.*\n.*Ping[\s\S]*Pong/);
  screen.press('escape');
  await selectedRow(screen, '✓ answered');
  expect(screen.raw()).not.toContain(/WEBHOOK_TOKEN=(\w+)/.exec(home.read('config/.env'))[1]);

  process.kill(pid, 'SIGKILL');
  screen.press('!');
  await selectedRow(screen, 'The webhook died');
  screen.press('r');
  await screen.waitFor('The webhook is listening');
  adoptServer();
  screen.press('4', 'S', 'y');
  await screen.waitFor('The webhook stopped');
  expect(home.has('cache/arka_webhook.pid')).toBe(false);
});

test('a test message uses a token that was made after the dashboard opened', async () => {
  const home = makeHome({ WEBHOOK_PORT: '0', WEBHOOK_COMMAND: 'echo Pong' });
  const screen = await openDashboard(home);
  await home.arka('webhook', 'init');
  await home.arka('webhook', 'serve', '--background');
  home.adopt(Number((await home.json('webhook', 'status')).pid));
  screen.press('4');
  await screen.waitFor('● 127.0.0.1:');
  screen.type('tPing\r');
  await screen.waitFor('The message was answered');
});

test('adds, runs, follows, switches and deletes a routine, and starts and stops the scheduler', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo Disk is fine' });
  const screen = await openDashboard(home);
  expect(screen.screen()).toContain('No routines. 3 then n adds one.');
  screen.type('3ncheck disk\rbanana\r');
  await screen.waitFor(/✗ .*banana/);
  screen.press('ctrl+u');
  screen.type('every 2 hours\r');
  await screen.waitFor('Nothing: the scheduler is off');
  expect(await home.arka('routines', 'list')).toContain("every 2h → agent 'check disk'");

  screen.press('r');
  await screen.waitFor(/Last run +✓ done.*Disk is fine/s);
  screen.press('enter');
  await screen.waitFor((shown) => shown.includes('Disk is fine') && !shown.includes('Last run'));
  screen.press('escape', 'S');
  await screen.waitFor('scheduler on');
  home.adopt(JSON.parse(home.read('cache/arka_scheduler.service')).pid);
  screen.press('space');
  await selectedRow(screen, 'off');
  screen.press('S', 'y');
  await screen.waitFor('scheduler off');
  screen.press('d', 'y');
  await screen.waitFor('No routines');
});
