import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeHome, untilFile } from '../helpers/home.ts';

const said = async (home, channel = 'cli', chatId = 'default') =>
  (await home.turns(channel, chatId)).map(({ role, text }) => `${role}: ${text}`);

test('the answer streams, and both turns are stored', async () => {
  const home = makeHome({ AGENT_COMMAND: `printf 'first '; ${untilFile('go')}; printf second` });
  const asking = home.start(['ask', 'Well?']);
  await expect.poll(() => asking.output.stdout).toBe('first ');
  home.write('go', '');
  expect(await asking.done).toEqual({ code: 0, stdout: 'first second\n', stderr: '' });
  expect(await said(home)).toEqual(['user: Well?', 'assistant: first second']);
});

test('the prompt holds the earlier turns, and the question with its piped input once', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat', MESSAGE_SESSION_CHANNEL: 'work', HERMES_SESSION_CHAT_ID: '7' });
  await home.arka('session', 'push', 'work', '7', 'user', 'earlier');
  expect((await home.run(['ask', 'Why?'], { input: '  $(log)\n' })).stdout).toBe(
    '[Session continuity]\nChannel: work / 7\nUSER: earlier\n\n[Message]\nWhy?\n\n  $(log)\n',
  );
  expect(await home.arka('ask', '--chat-id', '-8', 'Bare')).toBe('Bare\n');
});

test('--allow with a program says that it has no effect', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo ok' });
  const { stdout, stderr } = await home.run(['ask', 'hi', '--allow', 'shell']);
  expect([stdout, stderr]).toEqual(['ok\n', expect.stringContaining('The grants have no effect')]);
});

test('with sessions off it answers, and stores only that a call was made', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat', MESSAGE_SESSIONS: '0' });
  expect(await home.arka('ask', 'hi')).toBe('hi\n');
  expect([readdirSync(home.cache, { recursive: true }), readdirSync(home.config)]).toEqual([['.jobs'], ['usage']]);
  expect((await home.json('usage', '--by', 'chat')).rows).toMatchObject([{ name: null, calls: 1 }]);
});

test.each([
  ['printf " no_reply\\n"', '', ' no_reply'],
  ['printf NO; sleep 0.1; printf _REPLY', '', 'NO_REPLY'],
  ['printf No', 'No\n', 'No'],
  ['printf "No reply"; sleep 0.1; echo " from the server"', 'No reply from the server\n', 'No reply from the server'],
  ['echo "The [SILENT] flag is broken"', 'The [SILENT] flag is broken\n', 'The [SILENT] flag is broken'],
])('silence: %s prints %j', async (command, printed, stored) => {
  const home = makeHome({ AGENT_COMMAND: command });
  expect(await home.arka('ask', 'hi')).toBe(printed);
  expect(await said(home)).toEqual(['user: hi', `assistant: ${stored}`]);
});

test.each([
  ['echo partial; echo out of credit >&2; exit 3', [], 3, 'out of credit'],
  ['true', [], 1, 'empty answer'],
  ['echo partial; sleep 60', ['--timeout', '0.2'], 124, 'timed out'],
  ['yes', [], 1, 'longer than 1,000,000 characters'],
])('a failure is never stored as the answer: %s', async (command, options, code, cause) => {
  const home = makeHome({ AGENT_COMMAND: command });
  expect(await home.run(['ask', 'hi', ...options])).toMatchObject({ code, stderr: expect.stringContaining(cause) });
  expect(await said(home)).toEqual(['user: hi']);
});

test('Ctrl-C ends the engine and stores no reply', async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo partial; sleep 60' });
  const asking = home.start(['ask', 'hi']);
  await expect.poll(() => asking.output.stdout).toContain('partial');
  asking.child.kill('SIGINT');
  expect((await asking.done).code).toBe(130);
  expect(await said(home)).toEqual(['user: hi']);
});

test('without a question or an engine it exits 1 and stores nothing', async () => {
  const home = makeHome();
  expect(await home.run(['ask'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no question') });
  expect(await home.run(['ask', 'hi'])).toMatchObject({ code: 1, stderr: expect.stringContaining('AGENT_COMMAND') });
  expect(readdirSync(home.root)).toEqual([]);
});

test('answers in one chat go in order across processes, past one that was killed, and other chats do not wait', async () => {
  const home = makeHome({ AGENT_COMMAND: `echo re; ${untilFile('go')}; tail -n 1` });
  const tickets = () => readdirSync(join(home.sessions, '.answering'));
  const asks = [home.start(['ask', 'one'])];
  await expect.poll(() => asks[0].output.stdout).toBe('re\n');
  for (const text of ['two', 'killed', 'three']) {
    asks.push(home.start(['ask', text]));
    await expect.poll(tickets).toHaveLength(asks.length);
  }
  asks[2].child.kill('SIGKILL');
  expect((await home.run(['ask', '--chat-id', 'b', 'hi'], { env: { AGENT_COMMAND: 'cat' } })).stdout).toBe('hi\n');
  home.write('go', '');
  await Promise.all(asks.map((ask) => ask.done));
  expect(await said(home)).toEqual(
    ['one', 'two', 'three'].flatMap((text) => [`user: ${text}`, `assistant: re\n${text}`]),
  );
  expect(tickets()).toEqual([]);
});

test('a key that the engine prints, even in two pieces, is neither shown nor stored', async () => {
  const command = 'printf "key sk-test-"; sleep 0.1; echo 0123456789; echo "$OPENAI_API_KEY" >&2';
  const home = makeHome({ AGENT_COMMAND: command });
  home.write('config/.env', 'OPENAI_API_KEY=sk-test-0123456789');
  expect(await home.run(['ask', 'hi'])).toEqual({ code: 0, stdout: 'key [hidden]\n', stderr: '[hidden]\n' });
  expect(await said(home)).toEqual(['user: hi', 'assistant: key [hidden]']);
  const id = await home.spawn('hi', '--sync');
  expect(home.read(`cache/subagents/${id}.log`)).not.toContain('0123456789');
});

test('a damaged chat is kept aside, and the person is told where', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  utimesSync(home.write('config/message-sessions/cli_default.json', '{"turns": ['), 1000, 1000);
  const { stdout, stderr } = await home.run(['ask', 'hi']);
  expect([stdout, home.read(/kept as (.+)/.exec(stderr)[1])]).toEqual(['hi\n', '{"turns": [']);
});
