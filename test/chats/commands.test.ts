import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatOf } from '../../src/chats/chat.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readContext, readSession } from '../../src/chats/read-session.ts';
import { resetSession } from '../../src/chats/upkeep/reset-session.ts';
import { makeHome, PYTHON_HOME } from '../helpers/home.ts';

const chat = chatOf('cli', 'a');
const texts = (turns) => turns.map((turn) => turn.text);
const push = (context, text) => pushTurn(context, { chat, role: 'user', text });

test.each([
  ['session-list', 'session list'],
  ['session-status', 'session status cli default'],
  ['session-context-webhook-slack', 'session context webhook slack'],
  ['session-resume-telegram-987654321', 'session resume telegram 987654321'],
  ['heartbeat-status', 'heartbeat status'],
  ['subagent-list', 'subagent list'],
  ['subagent-status', 'subagent status'],
])("prints Python Arka's %s", async (name, command) => {
  const home = makeHome({ SUBAGENT_TIMEOUT: '9999999999' });
  home.copyPythonHome();
  const expected = readFileSync(join(PYTHON_HOME, 'expected', `${name}.txt`), 'utf8').replace('<home>', home.root);
  expect(await home.run(command.split(' '))).toEqual({ code: 0, stdout: expected, stderr: '' });
});

test('an empty home says so, and reading writes nothing', async () => {
  const home = makeHome();
  expect(await home.arka('session', 'list')).toBe('No message sessions.\n');
  expect(await home.arka('session', 'context', 'cli', 'a')).toBe('(no session context)\n');
  expect(await home.arka('session', 'resume', 'cli', 'a')).toBe('No turns in session cli:a.\n');
  expect(readdirSync(home.root)).toEqual([]);
});

test('a chat can be named as lists print it', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'matrix', '@me:example.org', 'user', 'hello');
  await home.arka('session', 'push', 'a:b', 'c', 'user', 'other');
  expect(await home.arka('session', 'export', 'matrix:@me:example.org')).toContain('hello');
  expect(await home.arka('session', 'export', 'a:b', 'c')).toContain('other');
  expect(await home.arka('session', 'prune', 'matrix:@me:example.org', '--older-than=9d')).toContain('Erased 0');
  expect((await home.run(['session', 'export', 'matrix:'])).stderr).toContain('missing CHAT_ID');
});

test('words that start with a dash are values', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'telegram', '-1001234567890', 'user', '- buy milk');
  await home.arka('session', 'push', 'telegram', '-1001234567890', 'user', '--', '--help');
  expect(texts(await home.turns('telegram', '-1001234567890'))).toEqual(['- buy milk', '--help']);
  expect(await home.arka('session', 'reset', 'telegram', '-1001234567890')).toBe('Reset telegram:-1001234567890\n');
});

test('an indented snippet comes back byte for byte, from an argument or stdin', async () => {
  const home = makeHome();
  const snippet = '  if ready:\n\tship()  \r\n    done';
  await home.arka('session', 'push', 'cli', 'a', 'user', snippet);
  await home.run(['session', 'push', 'cli', 'a', 'user', '-'], { input: `${snippet}\n` });
  expect(texts(await home.turns('cli', 'a'))).toEqual([snippet, snippet]);
});

test.each([
  ['empty', ' \n', {}],
  ['sessions disabled', 'hi', { MESSAGE_SESSIONS: '0' }],
  ['the input is not UTF-8 text', Buffer.from([0x63, 0xe9]), {}],
])('a push is blocked: %s', async (reason, input, env) => {
  const home = makeHome(env);
  const { code, stderr } = await home.run(['session', 'push', 'cli', 'a', 'user', '-'], { input });
  expect([code, stderr.split('\n')[0]]).toEqual([1, `Push blocked: ${reason}`]);
  expect(readdirSync(home.root)).toEqual([]);
});

test('with sessions off there is no context, but reset works', async () => {
  const home = makeHome({ MESSAGE_SESSIONS: 'off' });
  home.copyPythonHome();
  expect(await home.arka('session', 'context', 'webhook', 'slack')).toBe('(no session context)\n');
  await home.arka('session', 'reset', 'webhook', 'slack');
  expect(await home.json('session', 'status', 'webhook', 'slack')).toMatchObject({
    enabled: false,
    session: { title: 'Release 1.4', turns: 0 },
  });
});

test('the cap keeps the newest turns', async () => {
  const context = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' }).context();
  for (const text of '123456') await push(context, text);
  expect(texts(readSession(context, chat).turns)).toEqual([...'3456']);
});

test('looking is not activity: past the idle limit, the next turn starts afresh', async () => {
  const context = makeHome({ MESSAGE_SESSION_IDLE_MINUTES: '5' }).context();
  const atMinute = (minute) => ({ ...context, now: () => 1_700_000_000 + minute * 60 });
  await push(atMinute(0), 'old');
  expect(readContext(atMinute(4), chat).text).toContain('old');
  expect(readContext(atMinute(6), chat).text).toBe('');
  expect(texts(readSession(atMinute(6), chat).turns)).toEqual(['old']);
  await push(atMinute(6), 'new');
  expect(readContext(atMinute(6), chat).text).toBe('Channel: cli / a\nUSER: new');
  expect(readSession(context, chat).reset_reason).toBe('idle');
});

test('context is cut at whole turns, and keeps its header and its newest turn', async () => {
  const context = makeHome().context();
  for (const letter of 'abc') await push(context, letter.repeat(1400));
  expect(readContext(context, chat).text).toMatch(/^Channel: cli \/ a\nUSER: b{1400}\nUSER: c{1400}$/);
  await push(context, 'd'.repeat(5000));
  expect(readContext(context, chat).text).toMatch(/^Channel: cli \/ a\nUSER: d{5000}$/);
});

test('undo brings back what was reset, once, even after a second reset and a new turn', async () => {
  const home = makeHome();
  const context = home.context();
  await push(context, 'before');
  await resetSession(context, chat);
  await resetSession(context, chat);
  await push(context, 'after');
  expect(await home.arka('session', 'context', 'cli', 'a')).not.toContain('before');
  expect(await home.arka('session', 'undo', 'cli', 'a')).toBe('Restored 1 turn to cli:a\n');
  expect(texts(await home.turns('cli', 'a'))).toEqual(['before', 'after']);
  expect((await home.run(['session', 'undo', 'cli', 'a'])).code).toBe(1);
});

test('delete removes the chat, its undo and its damaged copies, and no other chat', async () => {
  const home = makeHome();
  home.write('config/message-sessions/cli_a.json.damaged-1', 'private');
  await push(home.context(), 'private');
  await resetSession(home.context(), chat);
  await resetSession(home.context(), chatOf('cli', 'ab'));
  expect(await home.arka('session', 'delete', 'cli', 'a')).toBe('Deleted cli:a\n');
  expect(readdirSync(home.sessions, { recursive: true }).sort()).toEqual(['.history', '.locks', 'cli_ab.json']);
  expect((await home.run(['session', 'delete', 'cli', 'a'])).code).toBe(1);
});

test('search takes plain text in any case and spacing', async () => {
  const home = makeHome();
  await push(home.context(), 'Is (staging)\n  GREEN?');
  expect(await home.arka('session', 'search', '(Staging)', 'green?')).toMatch(/^cli:a\n.*USER: Is \(staging\) GREEN\?/);
  expect(await home.run(['session', 'search', 'st.ging'])).toMatchObject({ code: 1, stdout: '' });
});

test('export prints Markdown or JSON', async () => {
  const home = makeHome();
  home.copyPythonHome();
  const markdown = await home.arka('session', 'export', 'webhook', 'slack');
  expect(markdown).toMatch(/^# webhook:slack — Release 1\.4\n\n## System/);
  expect(markdown).toContain('## User · 2027-01-02 04:54:41\n\nIs staging green?\n');
  expect(await home.json('session', 'export', 'webhook', 'slack')).toMatchObject({ turn_count: 2 });
});

test('a list that is cut short holds the newest, and says so on stderr', async () => {
  const home = makeHome();
  for (let n = 1; n <= 45; n++) home.write(`config/message-sessions/cli_${n}.json`, { last_activity: 100 - n });
  const { stdout, stderr } = await home.run(['session', 'list']);
  expect(stdout).toBe(Array.from({ length: 20 }, (_, n) => `cli:${n + 1}  (0 turns)\n`).join(''));
  expect(stderr).toContain('Showing 20 of 45');
  expect(await home.json('session', 'list', '--all')).toHaveLength(45);
});

test('files are private', async () => {
  const home = makeHome({ AGENT_COMMAND: 'seq 2000' });
  await home.spawn('count', '--session-channel', 'cli', '--sync');
  const names = readdirSync(home.root, { recursive: true }) as string[];
  expect(names.length).toBeGreaterThan(8);
  const open = names.filter((name) => (statSync(join(home.root, name), { throwIfNoEntry: false })?.mode ?? 0) & 0o077);
  expect(open).toEqual([]);
});

test('unknown fields survive a push, and a null counts as absent', async () => {
  const home = makeHome();
  const file = home.write('config/message-sessions/cli_a.json', { pinned: [1], turns: [{ ts: null, mood: 'ok' }] });
  await push(home.context(), 'more');
  expect(JSON.parse(home.read(file))).toMatchObject({ pinned: [1], turns: [{ mood: 'ok' }, { text: 'more' }] });
});
