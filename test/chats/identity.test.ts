import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deleteSession } from '../../src/app/delete-session.ts';
import { chatIdentity, chatOf } from '../../src/chats/chat.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readSession } from '../../src/chats/read-session.ts';
import { ARKA, makeHome } from '../helpers/home.ts';
import { openTerminal } from '../helpers/terminal.ts';

const textsOf = (context, chat) => readSession(context, chat).turns.map((turn) => turn.text);

test.each([
  ['cli', 'राम', 'cli', 'दीप'],
  ['cli', 'a/b', 'cli', 'a_b'],
  ['cli', 'Ab', 'cli', 'ab'],
  ['a_b', 'c', 'a', 'b_c'],
  ['cli', `${'x'.repeat(64)}1`, 'cli', `${'x'.repeat(64)}2`],
])('%s:%s and %s:%s have separate transcripts', async (...names) => {
  const context = makeHome().context();
  const [one, other] = [chatOf(names[0], names[1]), chatOf(names[2], names[3])];
  await Promise.all([one, other].map((chat) => pushTurn(context, { chat, role: 'user', text: chat.chatId })));
  expect([textsOf(context, one), textsOf(context, other)]).toEqual([[one.chatId], [other.chatId]]);
  await deleteSession(context, one);
  expect([textsOf(context, one), textsOf(context, other)]).toEqual([[], [other.chatId]]);
});

test('on a disk that ignores case, a chat does not take the file of its twin', async () => {
  const home = makeHome();
  // What such a disk gives for cli_ab.json when it holds cli_Ab.json.
  home.write('config/message-sessions/cli_ab.json', { key: 'cli:Ab', channel: 'cli', chat_id: 'Ab', turns: [{}] });
  expect(await home.arka('session', 'push', 'cli', 'ab', 'user', 'mine')).toMatch(/^Pushed to cli:ab~\w+\n$/);
  expect(await home.turns('cli', 'ab')).toMatchObject([{ text: 'mine' }]);
});

test('real chat ids round-trip, and nothing is written outside the store', async () => {
  const home = makeHome();
  const ids = ['!AbC:example.org', 'C12AB:1700000000.000100', '+15550100', '../x'];
  await Promise.all(ids.map((id) => home.arka('session', 'push', '../..', id, 'user', id)));
  for (const id of ids) expect(textsOf(home.context(), chatOf('../..', id))).toEqual([id]);
  expect((await home.json('session', 'list')).map((row) => row.chat_id).sort()).toEqual(ids.toSorted());
  expect([readdirSync(home.root), readdirSync(home.config)]).toEqual([['cache', 'config'], ['message-sessions']]);
});

test("a chat that Python Arka stored is continued in Python's file", async () => {
  const home = makeHome();
  home.copyPythonHome();
  expect(await home.arka('session', 'push', 'discord', 'team room#7', 'user', 'hi')).toContain('discord:team_room_7\n');
  expect(await home.turns('DISCORD', 'team room#7')).toHaveLength(2);
  expect((await home.run(['session', 'resume', 'discord', 'team_room_7'])).stderr).toContain("'team room#7'");
});

test('a chat id stored as a long number keeps its digits', async () => {
  const home = makeHome();
  const id = '800356270543470622';
  home.write(`config/message-sessions/d_${id}.json`, `{"key":"d:${id}","channel":"d","chat_id":${id},"turns":[{}]}`);
  expect(await home.turns('d', id)).toHaveLength(1);
});

test('any text round-trips under any chat id, and distinct chats never meet', async () => {
  const context = makeHome({ SECURITY: '0', MESSAGE_SESSION_MAX_TURNS: '1000' }).context();
  const anyUnit = fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit));
  const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: anyUnit }));
  const name = fc.oneof(anyText, fc.string({ unit: fc.constantFrom(...'aA_:/. é'), maxLength: 2 }));
  const expected = new Map();
  const property = fc.asyncProperty(name, name, anyText, async (channel, chatId, text) => {
    fc.pre(text.trim() !== '');
    const chat = chatOf(channel, chatId);
    await pushTurn(context, { chat, role: 'user', text });
    expected.set(chatIdentity(chat), [...(expected.get(chatIdentity(chat)) ?? []), text]);
    expect(textsOf(context, chat)).toEqual(expected.get(chatIdentity(chat)));
  });
  await fc.assert(property, { seed: 7, numRuns: 200, endOnFailure: true });
});

test('a name copied from the list leads to the chat behind it', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'sms', 'राम', 'user', 'hi');
  const [, listed] = /sms:(\S+)/.exec(await home.arka('session', 'push', 'sms', 'दीप', 'user', 'hi'));
  expect((await home.run(['session', 'resume', 'sms', listed])).stderr).toContain("sms 'दीप'");
});

test('a push under the name that another chat is listed by points to that chat', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'discord', 'team room#7', 'user', 'one');
  const { stdout, stderr } = await home.run(['session', 'push', 'discord', 'team_room_7', 'user', 'two']);
  expect(stdout).toMatch(/^Pushed to discord:team_room_7~/);
  expect(stderr).toContain("discord 'team room#7'");
});

test("a copy of a chat's file is named, and not listed as that chat", async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'cli', 'default', 'user', 'one');
  home.write('config/message-sessions/cli_default copy.json', home.read('config/message-sessions/cli_default.json'));
  const { stdout, stderr } = await home.run(['session', 'list']);
  expect(stdout).toBe('cli:default  (1 turns)\n');
  expect(stderr).toContain('cli_default copy.json (it is a copy of cli_default.json)');
});

test("a terminal's list shows real ids, and a pipe's Python Arka's keys", async () => {
  const home = makeHome();
  for (const id of ['team room', 'team_room', 'Иван']) await home.arka('session', 'push', 'sms', id, 'user', 'hi');
  const terminal = openTerminal({
    command: process.execPath,
    args: [ARKA, 'session', 'list'],
    env: home.env,
    cwd: home.root,
  });
  await terminal.waitFor(/sms:Иван .*\nsms:team_room .*\nsms:team room /);
  expect(await home.arka('session', 'list')).toMatch(/^sms:____ .*\nsms:team_room~\w+ .*\nsms:team_room /);
});

test("an export and a terminal tell the person's question from a sender's", async () => {
  const home = makeHome({ AGENT_COMMAND: 'echo Yes' });
  await home.arka('session', 'push', 'sms', 'a', 'user', 'A refund, please');
  await home.arka('ask', '--channel=sms', '--chat-id=a', 'Is it due?');
  const headings = (await home.arka('session', 'export', 'sms:a')).match(/^## .*/gm);
  expect(headings.map((heading) => heading.endsWith('written by you'))).toEqual([false, true, false]);
  const args = [ARKA, 'session', 'resume', 'sms:a'];
  const terminal = openTerminal({ command: process.execPath, args, env: home.env, cwd: home.root });
  await terminal.waitFor(/\] USER: A refund.*\n.*\] \(you\) USER: Is it due/);
  expect(await home.arka('session', 'resume', 'sms:a')).toContain('] USER: Is it due?');
});
