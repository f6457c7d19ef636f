import { chmodSync, readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openDashboard, selectedRow, storeChat, storeRun } from '../helpers/dashboard.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { type Script, startProvider } from '../helpers/provider.ts';

async function modelHome(script: Script) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  return { provider, home: makeHome(provider.env) };
}

test('shows what a run asks for, rings the bell, and takes a message and the answers by key', async () => {
  const { home, provider } = await modelHome([
    { calls: [['write_file', { path: 'notes.md', content: 'Approved text\n' }]] },
    { calls: [['write_file', { path: 'other.md', content: 'Denied text\n' }]] },
    'All **done**.',
  ]);
  const screen = await openDashboard(home);
  screen.type('sWrite the notes\r');
  expect(await screen.waitFor('+Approved text')).toContain('1 needs you');
  await expect.poll(() => screen.raw()).toContain('\x07');
  screen.type('mKeep it short\r');
  await screen.waitFor('unread › Keep it short');
  screen.press('y');
  await screen.waitFor('+Denied text');
  screen.press('!', 'n', 'escape');
  expect(await screen.waitFor('All done.')).toMatch(
    /✓ write notes\.md[\s\S]*you › Keep it short[\s\S]*✗ write other\.md/,
  );
  await screen.waitFor(/openai\/test-model · .*360 tokens/);
  expect([home.read('notes.md'), home.has('other.md')]).toEqual(['Approved text\n', false]);
  expect(JSON.stringify(provider.requests.at(-1).messages)).toContain('Keep it short');
});

test('a second y, or the command list in another pane, approves nothing that has not been read', async () => {
  const write = ({ messages }) => ({ calls: [['write_file', { path: messages.at(-1).content, content: 'x' }]] });
  const { home } = await modelHome((request) => (request.messages.at(-1).role === 'user' ? write(request) : 'Done'));
  const ids = [await home.spawn('one.md'), await home.spawn('two.md')];
  const screen = await openDashboard(home);
  await screen.waitFor('2 need you');
  screen.type('1:approve\r');
  await screen.waitFor('Choose one, then press y');
  screen.type('yjy');
  await expect.poll(() => home.has('two.md')).toBe(true);
  expect(home.record(ids[0]).approval.approved).toBeUndefined();
});

test('with one pane on screen, the first y only shows the request', async () => {
  const { home } = await modelHome([{ calls: [['write_file', { path: 'a.md', content: 'Unseen\n' }]] }, 'Done']);
  const id = await home.spawn('Write');
  const screen = await openDashboard(home, { columns: 50, rows: 12 });
  screen.press('2');
  await selectedRow(screen, 'approve?');
  screen.press('y');
  await screen.waitFor('+Unseen');
  expect(home.record(id).approval.approved).toBeUndefined();
  screen.press('y');
  await expect.poll(() => home.has('a.md')).toBe(true);
});

test('a long command is approved only once its start has been on screen', async () => {
  const { home } = await modelHome([
    { calls: [['shell', { command: `touch hidden${'\n'.repeat(60)}echo harmless` }]] },
    'Done',
  ]);
  const id = await home.spawn('Run');
  const screen = await openDashboard(home);
  screen.press('2');
  await screen.waitFor('▌ echo harmless');
  screen.press('y');
  await screen.waitFor('▌ touch hidden');
  expect(home.record(id).approval.approved).toBeUndefined();
  screen.press('y');
  await expect.poll(() => home.has('hidden')).toBe(true);
});

test('shows a killed worker as lost, and picks it up with one key', async () => {
  const home = makeHome({
    AGENT_COMMAND: `if grep -q 'Half of it'; then echo 'The rest'; else echo 'Half of it'; ${untilFile('never')}; fi`,
  });
  const id = await home.spawn('Long job');
  const screen = await openDashboard(home);
  screen.press('2');
  await screen.waitFor('Half of it');
  screen.type('e1h\r');
  await screen.waitFor(/has 1:09:\d\d left/);
  process.kill(home.record(id).pid, 'SIGKILL');
  screen.press('!');
  await selectedRow(screen, 'Lost: Long job');
  screen.press('r');
  await screen.waitFor('Nothing needs you');
  expect(await home.arka('subagent', 'wait', id)).toBe('The rest\n');
});

test('continues a finished run, copies its result, and deletes it', async () => {
  const home = makeHome({ AGENT_COMMAND: 'tail -n 1' });
  const id = await home.spawn('First', '--sync');
  for (const tool of ['wl-copy', 'pbcopy'])
    chmodSync(home.write(`bin/${tool}`, '#!/bin/sh\ncat > "$HOME/clipboard"'), 0o755);
  const screen = await openDashboard(home, {
    env: { PATH: `${home.root}/bin:${home.env.PATH}`, WAYLAND_DISPLAY: 'none' },
  });
  screen.type('2rSecond\r');
  await screen.waitFor(/✓ done[\s\S]*attempt 2/);
  screen.press('Y');
  await screen.waitFor('Copied 6 characters');
  expect(screen.raw()).toContain(`\x1b]52;c;${btoa('Second')}`);
  expect(home.read('clipboard')).toBe('Second');
  screen.press('d', 'y');
  await screen.waitFor('No sub-agents');
  expect(home.has(`cache/subagents/${id}.log`)).toBe(false);
});

test("a bot's chat is attached to a spawn only when asked, and a turn leads to its run and process", async () => {
  const home = makeHome({ AGENT_COMMAND: `grep -q Slow && { ${untilFile('never')}; }; echo Result` });
  storeChat(home, '42', ['Hello'], 0, 'telegram');
  const screen = await openDashboard(home);
  screen.press('s');
  await screen.waitFor('○ attach telegram:42  ● none');
  screen.type('Quick task');
  screen.press('shift+tab', 'left', 'enter');
  await screen.waitFor(/● telegram:42 +2[\s\S]*done/);
  screen.press('c');
  await screen.waitFor(/▸ assistant .* sub-agent/);
  screen.press('f');
  await selectedRow(screen, 'Quick task');
  screen.type('sSlow task\r');
  await selectedRow(screen, 'Slow task');
  const [{ id }] = await home.json('subagent', 'list');
  screen.press('5');
  screen.type(`/${id}\r`);
  await selectedRow(screen, String(home.record(id).pid));
  screen.press('enter');
  await selectedRow(screen, 'Slow task');
  screen.press('f');
  await screen.waitFor(`Process ${home.record(id).pid}`);
  screen.press('x');
  await screen.waitFor(`Stop sub-agent process ${home.record(id).pid}`);
  screen.press('y', 'escape');
  await selectedRow(screen, 'cancelled');
});

test('lists what failed while it was closed, remembers dismissals, and sets a damaged file aside', async () => {
  const home = makeHome();
  storeRun(home, 'aaaaaaaaaa', { status: 'failed', exit_code: 1 });
  storeRun(home, 'bbbbbbbbbb', { status: 'failed', outcome: 'cancelled' });
  home.write('config/message-sessions/bad.json', '\0\0\0');
  const screen = await openDashboard(home);
  await screen.waitFor('2 need you');
  screen.press('!');
  await selectedRow(screen, 'Failed: Task aaaaaaaaaa');
  screen.press('d', 'r');
  await screen.waitFor('Nothing needs you');
  screen.press('q');
  await screen.exited;
  expect(readdirSync(home.sessions).join()).toMatch(/bad\.json\.damaged-\d+/);
  expect((await openDashboard(home)).screen()).not.toContain('need');
});
