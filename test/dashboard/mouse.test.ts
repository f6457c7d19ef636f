import { existsSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openDashboard, selectedRow, storeChat, storeRun } from '../helpers/dashboard.ts';
import { makeHome } from '../helpers/home.ts';
import { startProvider } from '../helpers/provider.ts';
import type { Terminal } from '../helpers/terminal.ts';

/** Where a text last shows, as a report gives a place. */
function placeOf(screen: Terminal, text: string) {
  const row = screen.lines().findLastIndex((line) => line.includes(text));
  expect(row, `${text} in\n${screen.screen()}`).toBeGreaterThanOrEqual(0);
  return `${screen.lines()[row].indexOf(text) + 1};${row + 1}`;
}

const clickAt = (place: string) => `\x1b[<0;${place}M\x1b[<0;${place}m`;
const click = (screen: Terminal, text: string) => screen.type(clickAt(placeOf(screen, text)));
const wheel = (screen: Terminal, text: string, way: 'up' | 'down', steps = 1) =>
  screen.type(`\x1b[<${way === 'up' ? 64 : 65};${placeOf(screen, text)}M`.repeat(steps));

/** A key takes a click only once it has been on screen for a moment. */
async function clickUntil(screen: Terminal, text: string, shown: string) {
  const clicked = () => {
    if (!screen.screen().includes(shown)) click(screen, text);
    return screen.screen();
  };
  await expect.poll(clicked, { interval: 200, timeout: 10_000 }).toContain(shown);
}

function busyHome() {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  const long = Array.from({ length: 80 }, (_, line) => `Line ${line}.`).join('\n');
  for (let chat = 0; chat < 40; chat++) storeChat(home, `chat${chat + 10}`, ['Hello', long], chat * 100);
  for (let run = 10; run < 40; run++) storeRun(home, `${run}aaaaaaaa`, { task: `Job ${run}`, created: 1e9 - run });
  return home;
}

test('a click selects a row or a pane, and the wheel scrolls what is under it', async () => {
  const screen = await openDashboard(busyHome(), { columns: 160, rows: 45 });
  click(screen, 'chat13');
  await selectedRow(screen, 'chat13');
  wheel(screen, 'chat15', 'down', 2);
  await selectedRow(screen, 'chat15');
  wheel(screen, 'Line 70.', 'up', 30);
  await screen.waitFor('Line 0.');

  await screen.waitFor('Job 10');
  wheel(screen, 'Job 10', 'down', 20);
  await screen.waitFor('Job 30');
  await selectedRow(screen, 'chat15');
  click(screen, 'Job 30');
  await selectedRow(screen, 'Job 30');
  click(screen, '3 Routines');
  await screen.waitFor('on a schedule');
});

test('at 80×24 the other panes fold to a line, and a click unfolds one', async () => {
  const screen = await openDashboard(busyHome(), { columns: 80, rows: 24 });
  await screen.waitFor(/chat24.*\n.*\n── 2 Sub-agents \(30\).*\n── 3 Routines.*\n── 4 Webhook.*\n── 5 Processes/);
  expect(screen.lines().at(-1)).toMatch(/\? more {2}q quit$/);
  click(screen, '2 Sub-agents');
  await screen.waitFor(/── 1 Sessions.*\n╭─ 2 Sub-agents/);
});

test('a click presses a footer key, and picks a command, a field and an option', async () => {
  const screen = await openDashboard(busyHome());
  await clickUntil(screen, 'p push', 'Push a turn to');
  click(screen, '○ system');
  await screen.waitFor('● system');
  screen.type(`a${clickAt('5;5')}\x1b[<65;5;5Mb`);
  await screen.waitFor(/› ab /);
  screen.press('escape', ':');
  screen.type('routine');
  await screen.waitFor(/: routine/);
  await clickUntil(screen, 'Add a routine', 'next field');
});

test('a click does not confirm what has not been seen', async () => {
  const home = makeHome();
  const path = storeChat(home, 'kept', ['Hello']);
  const screen = await openDashboard(home);
  const yes = clickAt('2;40');
  screen.type(`d${yes}`);
  await screen.waitFor('Are you sure?');
  screen.type(`nd${yes}${yes}n?`);
  await screen.waitFor('Anywhere');
  expect(existsSync(path)).toBe(true);
  screen.press('?', 'd');
  await screen.waitFor('Are you sure?');
  await clickUntil(screen, 'y yes', 'Deleted');
  expect(existsSync(path)).toBe(false);
});

test('a click approves only a request that has been on screen', async () => {
  const provider = await startProvider([{ calls: [['write_file', { path: 'a.md', content: 'Seen\n' }]] }, 'Finished.']);
  onTestFinished(provider.close);
  const home = makeHome(provider.env);
  const id = await home.spawn('Write it');
  const screen = await openDashboard(home);
  screen.press('2');
  await screen.waitFor(/\+Seen[\s\S]*y approve.*quit$/);
  await screen.waitForGone('asks for approval');
  const approve = clickAt(placeOf(screen, 'y approve'));
  screen.press('1');
  await screen.waitForGone('+Seen');
  screen.type(`2${approve}${approve}?`);
  await screen.waitFor('Anywhere');
  expect(home.record(id).approval.approved).toBeUndefined();
  screen.press('?');
  await screen.waitFor('y approve');
  const isWritten = () => {
    if (screen.screen().includes('y approve')) screen.type(approve);
    return home.has('a.md');
  };
  await expect.poll(isWritten, { interval: 200, timeout: 10_000 }).toBe(true);
});

test('M gives the mouse back to the terminal, and that is remembered', async () => {
  const home = makeHome();
  const first = await openDashboard(home);
  await first.waitFor(() => first.xterm.modes.mouseTrackingMode === 'vt200');
  first.type('\x1b[<0;5;5M\x1b[<0;20;5m');
  await first.waitFor('turn the mouse off with M');
  first.press('M');
  await first.waitFor(() => first.xterm.modes.mouseTrackingMode === 'none');
  first.press('q');
  await first.exited;
  const second = await openDashboard(home);
  second.press('q');
  await second.exited;
  expect(second.raw()).not.toContain('\x1b[?1000h');
});

test('the title counts what needs the person, and the header says what happened', async () => {
  const home = makeHome();
  storeRun(home, 'aaaaaaaaaa', { status: 'failed' });
  await home.arka('session', 'push', 'telegram', '7', 'assistant', 'Hello');
  const screen = await openDashboard(home, { columns: 80, rows: 24 });
  await screen.waitFor(() => screen.raw().includes('\x1b]2;(1) arka\x1b\\'));
  expect(screen.lines()[0]).toContain('replied in telegram');
  click(screen, '! 1 needs you');
  await screen.waitFor('! Needs you');
  screen.press('d');
  await screen.waitFor(() => screen.raw().includes('\x1b]2;arka\x1b\\'));
});

test('a pane that is alone on screen names the others as tabs, where their names fit', async () => {
  const screen = await openDashboard(busyHome(), { columns: 80, rows: 24 });
  screen.press('z');
  await screen.waitFor('1 Sessions  2 Sub-agents  3 Routines  4 Webhook  5 Processes');
  click(screen, 'agents  3');
  await selectedRow(screen, 'Job 10');
  await (await openDashboard(busyHome(), { columns: 60, rows: 9 })).waitFor('╭─ 1 Sessions ─');
});
