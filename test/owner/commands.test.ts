import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readCommand } from '../../src/owner/read-command.ts';
import { splitReminder } from '../../src/owner/reminders.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { concernTexts, serve, texts } from '../webhook/server.ts';
import { ownerSetup, queued, runIdIn, stopSchedulerAfter } from './setup.ts';

test.each([
  ['/status', { name: 'status', rest: '' }],
  [' /Status@My_bot\n', { name: 'status', rest: '' }],
  ['/SPAWN@my_bot\nline one\nline two', { name: 'spawn', rest: 'line one\nline two' }],
  ['/new/york is a folder', undefined],
  ['/statusbar', undefined],
  ['/constructor', undefined],
  ['try /new', undefined],
])('%j is the command %j', (text, command) => expect(readCommand(text)).toEqual(command));

test.each([
  ['in 20m tea', 'in 20m', 'tea'],
  ['me tomorrow 9am to call Ann\nand Bob', 'tomorrow 9am', 'call Ann\nand Bob'],
  ['5pm buy 3 eggs', '5pm', 'buy 3 eggs'],
  ['20m tea', '20m', 'tea'],
  ['on friday at 18:30 bins', 'on friday at 18:30', 'bins'],
])('/remind %j', async (said, when, text) =>
  expect(await splitReminder(said, Date.now() / 1000)).toEqual({ when, text }),
);

test('commands call no model, and are plain text for a guest, in a group and on the cli channel', async () => {
  const { home, provider, say } = await ownerSetup(['Hello.']);
  expect((await say('/Help@my_bot')).match(/^\/\w+/gm)).toHaveLength(10);
  expect(await say('/status')).toContain('telegram:100 is answered by openai/test-model');
  expect(await say('/runs')).toBe('No sub-agents yet.');
  for (const text of [
    '/undo',
    '/spawn',
    '/stop',
    '/approve',
    '/deny',
    '/remind',
    '/remind tea',
    '/remind every day x',
  ]) {
    expect(await say(text)).toMatch(/^Not done: /);
  }
  expect(provider.requests).toEqual([]);

  for (const where of [{ chat_id: '200' }, { chat_id: '101', group: true }, { chat_id: '101' }, { source: 'cli' }]) {
    expect(await say('/spawn tidy up', where)).toBe('Hello.');
    expect(provider.requests.at(-1).tools).toEqual([]);
  }
  expect(await home.json('subagent', 'list')).toEqual([]);
});

test('/new and /undo, and a retried command runs once', async () => {
  const { provider, say } = await ownerSetup(['Noted.']);
  await say('my cat is Tom');
  await say('/new', { message_id: 1 });
  expect(await say('/undo')).toBe('Brought back 2 turns.');
  expect(await say('/new', { message_id: 1 })).toContain('Starting afresh');
  await say('and?');
  expect(provider.requests.at(-1).body).toContain('Tom');
  await say('/new');
  await say('and?');
  expect(provider.requests.at(-1).body).not.toContain('Tom');
});

test('/spawn sends back a result or a failure, and /stop ends only a run of this chat', async () => {
  const AGENT_COMMAND = `case "$(tail -n 1)" in slow) ${untilFile('never')};; bad) exit 3;; *) pwd;; esac`;
  const { home, say } = await ownerSetup([], { AGENT_COMMAND });
  const [first, again] = [await say('/spawn where', { message_id: 1 }), await say('/spawn where', { message_id: 1 })];
  expect(again).toBe(first);
  const result = `Sub-agent ${runIdIn(first)} ("where") finished:\n\n${home.root}/arka-workspace`;
  await expect.poll(() => queued(home)).toEqual([result]);
  await say('/spawn bad');
  await expect.poll(async () => (await queued(home))[1]).toMatch(/\("bad"\) failed/);
  const id = runIdIn(await say('/spawn slow'));
  expect(await say(`/stop ${id}`, { chat_id: '101' })).toMatch(/^Not done/);
  expect(await say(`/stop ${id.slice(0, 4).toUpperCase()}`)).toBe(`Stopped sub-agent ${id}.`);
  expect((await say('/runs')).match(/\[\w+\]/g)).toEqual(['[cancelled]', '[error]', '[done]']);
});

test('a silent result is not sent', async () => {
  const { home, say } = await ownerSetup([], { AGENT_COMMAND: 'echo NO_REPLY' });
  await say('/spawn watch');
  await expect.poll(() => texts(home, 'telegram', '100')).toContain('NO_REPLY');
  expect(await queued(home)).toEqual([]);
});

test("a paused chat answers its owner's commands, and nothing else", async () => {
  const { home, say } = await ownerSetup([], { AGENT_COMMAND: untilFile('never') });
  const id = runIdIn(await say('/spawn slow'));
  for (const chat of ['100', '200']) await home.arka('session', 'pause', 'telegram', chat);
  expect(await say('/status')).toContain('It is paused');
  expect(await say(`/stop ${id}`)).toBe(`Stopped sub-agent ${id}.`);
  expect([await say('hello'), await say('/status', { chat_id: '200' })]).toEqual(['', '']);
});

test('in a paused chat, a message waits through commands and results, until the person replies', async () => {
  const { home, say } = await ownerSetup([], { AGENT_COMMAND: 'echo counted' });
  await home.arka('session', 'pause', 'telegram', '100');
  const spawnAndFinish = async (results: number) => {
    await say('/spawn count');
    await expect.poll(() => queued(home)).toHaveLength(results);
    return concernTexts(home);
  };
  expect(await spawnAndFinish(1)).toEqual(['Paused: telegram:100']);
  await say('anyone there?');
  expect(await spawnAndFinish(2)).toEqual(['Waiting for you in paused telegram:100']);
  await home.arka('session', 'send', 'telegram', '100', 'Yes');
  expect(concernTexts(home)).toEqual(['Paused: telegram:100']);
});

test('a command that a kill cut off is not run again', async () => {
  // This run cannot end at once, so /stop is still under way when the webhook is killed.
  const AGENT_COMMAND = `trap 'touch "$HOME/told"' TERM; touch "$HOME/up"; while :; do sleep 0.02; done`;
  const { home, server, say } = await ownerSetup([], { AGENT_COMMAND });
  const text = `/stop ${runIdIn(await say('/spawn slow'))}`;
  await expect.poll(() => home.has('arka-workspace') && home.has('up')).toBe(true);
  const asked = say(text, { message_id: 9 }).catch(() => 'cut');
  await expect.poll(() => home.has('told'), { interval: 5 }).toBe(true);
  server.child.kill('SIGKILL');
  expect(await asked).toBe('cut');
  const { body } = await (await serve(home)).post({ source: 'telegram', chat_id: '100', text, message_id: 9 });
  expect(body.output).toMatch(/^\/stop was cut off/);
});

test('/remind starts the scheduler and comes once; /stop removes one', async () => {
  const { home, say } = await ownerSetup([]);
  stopSchedulerAfter(home);
  expect(await say('/remind in 2 seconds pay $RENT; (today)')).toContain('The scheduler was started');
  await expect.poll(() => queued(home)).toEqual(['Reminder: pay $RENT; (today)']);
  const [, id] = /Reminder (\w+) is set for .* \(in 2h\)\.$/.exec(await say('/remind in 2 hours tea'));
  expect(await say('/status')).toMatch(new RegExp(`Reminder ${id} at .*: tea\nThe scheduler is on`));
  expect(await say(`/stop ${id}`)).toBe(`Removed reminder ${id}.`);
  expect(await queued(home)).toHaveLength(1);
});

test('a reminder is refused where starting the scheduler would set off other routines', async () => {
  const { home, say } = await ownerSetup([]);
  await home.arka('routines', 'add', '9am', 'stretch');
  expect(await say('/remind at 5 tea')).toMatch(/"at 5".*needs am, pm or minutes. Give one time/);
  expect(await say('/remind in 20m tea')).toMatch(/^Not done: no reminder was set: the scheduler is off/);
  expect(await home.json('routines', 'list')).toHaveLength(1);
});

test('ask has the commands, but not for piped text, in a guest chat or when an agent runs it', async () => {
  const home = makeHome({ AGENT_COMMAND: 'pwd' });
  stopSchedulerAfter(home);
  expect(await home.arka('ask', '/status')).toContain('cli:default is answered by command');
  for (const [args, options] of [
    [[], { input: '/status' }],
    [['/status', '--channel', 'telegram'], {}],
    [['/status'], { env: { ARKA_JOB: 'abc-1' } }],
  ] as const) {
    expect((await home.run(['ask', ...args], options)).stdout).toBe(`${home.root}\n`);
  }
  expect(await home.run(['ask', '/stop', 'abcd'])).toMatchObject({ code: 1, stdout: '' });

  await home.arka('ask', '--chat-id', 'work', '/spawn', 'where');
  await home.arka('ask', '--chat-id', 'work', '/remind in 1 second tea');
  await expect.poll(() => texts(home, 'cli', 'work')).toEqual(expect.arrayContaining([home.root, 'Reminder: tea']));
  expect(await queued(home)).toEqual([]);
  expect(readdirSync(home.root)).not.toContain('arka-workspace');
});
