import { expect, test } from 'vitest';
import { answerInBackground } from '../../src/chats/answer/answer-in-background.ts';
import { untilFile } from '../helpers/home.ts';
import type { ProviderRequest, Turn } from '../helpers/provider.ts';
import { fillOutbox } from '../webhook/server.ts';
import { ownerSetup, queued, runIdIn, stopSchedulerAfter } from './setup.ts';

const isRun = ({ tools }: ProviderRequest) => tools.includes('shell');
const results = ({ messages }: ProviderRequest) => messages.filter(({ role }) => role === 'tool');
const shell = (command: string): Turn => ({ calls: [['shell', { command }]] });
const codeIn = (text: string) => /\/deny (\w+)$/.exec(text)[1];

async function nthQueued(home, index: number) {
  await expect.poll(async () => (await queued(home)).length).toBeGreaterThan(index);
  return (await queued(home))[index];
}

test('a delegated run has no grants and cannot delegate, and each code covers one request', async () => {
  const { home, provider, say } = await ownerSetup((request) => {
    if (isRun(request)) return [shell('touch one'), shell('touch two'), 'Made one.'][results(request).length];
    return results(request).length > 0 ? 'On it.' : { calls: [['delegate', { task: 'make two files' }]] };
  });
  home.write('shop/README', '');
  home.write('config/agents/default.md', '---\nallow: [shell]\ncwd: ~/shop\n---\n');
  expect(await say('make files')).toBe('On it.');
  expect(provider.requests[0].tools).toEqual(['delegate', 'remind']);

  const first = await nthQueued(home, 0);
  expect(first).toContain(`in ${home.root}/shop:\n\ntouch one\n\n`);
  expect(provider.requests.find(isRun).tools).not.toContain('delegate');
  expect(await say('/approve')).toBe(first);
  expect(await say('/approve 000000')).toMatch(/^Not done/);
  expect(await say(`/approve ${codeIn(first)}`, { chat_id: '101' })).toMatch(/^Not done/);
  expect(home.has('shop/one')).toBe(false);
  expect(await say(`/approve ${codeIn(first).toUpperCase()}`)).toMatch(/^Approved/);

  expect(await nthQueued(home, 1)).toContain('touch two');
  expect(await say(`/approve ${codeIn(first)}`)).toMatch(/^Not done/);
  expect(await say('/deny one is enough')).toMatch(/^Denied/);
  expect(await nthQueued(home, 2)).toMatch(/ finished:\n\nMade one\.$/);
  expect([home.has('shop/one'), home.has('shop/two')]).toEqual([true, false]);
  expect(provider.toolOutputs().at(-1)).toContain('one is enough');
});

test('a request that finds the outbox full goes out once there is room', async () => {
  const { home, say } = await ownerSetup([shell('touch one')]);
  fillOutbox(home);
  await say('/spawn make a file');
  await expect.poll(() => say('/runs')).toContain('waits for your approval');
  expect(await home.arka('webhook', 'drop', '--channel', 'fax')).toContain('Dropped 1,000 messages.');
  expect(await nthQueued(home, 0)).toContain('touch one');
});

test('a request that is too long to show cannot be approved from the chat', async () => {
  const { home, say } = await ownerSetup([shell(`echo ${'x'.repeat(17_000)}`)]);
  await say('/spawn talk');
  const request = await nthQueued(home, 0);
  expect(request).toContain('too long to show here');
  expect(await say(`/approve ${codeIn(request)}`)).toMatch(/^Not done: that request is too long/);
});

test('one answer starts five at most, and a chat has ten open', async () => {
  const never = new Promise(() => {});
  const tasks = (from: number): Turn => ({
    calls: Array.from({ length: 6 }, (_, index) => ['delegate', { task: `task ${from + index}` }]),
  });
  let from = 0;
  const { home, provider, say } = await ownerSetup(
    (request) => (isRun(request) ? { until: never } : results(request).length > 0 ? 'Done.' : tasks(from)),
    { SUBAGENT_MAX: '1' },
  );
  const outputs = () => results(provider.requests.findLast((each) => !isRun(each))).map(({ content }) => content);
  await say('go');
  expect(outputs()[5]).toContain('one answer can start 5');
  from = 4;
  await say('more');
  expect(outputs()[0]).toContain('already has this task');
  await say('/spawn the tenth');
  expect(await say('/spawn the eleventh')).toMatch(/^Not done: this chat has 10/);
  expect(await home.json('subagent', 'list')).toHaveLength(10);
});

test('remind sends its text to the same chat', async () => {
  const { home, say } = await ownerSetup([{ calls: [['remind', { when: 'in 2 seconds', text: 'tea' }]] }, 'Will do.']);
  stopSchedulerAfter(home);
  expect(await say('tea soon')).toBe('Will do.');
  expect(await nthQueued(home, 0)).toBe('Reminder: tea');
  expect((await home.json('webhook', 'outbox')).messages).toMatchObject([{ chat_id: '100' }]);
});

test("ask and the dashboard's ask have the tools in the person's own chats alone", async () => {
  const { home, provider } = await ownerSetup(['Hello.']);
  const hasTools = (index: number) => provider.requests[index]?.tools.includes('delegate');
  await home.arka('ask', 'hi');
  await home.arka('ask', 'hi', '--private');
  await home.arka('ask', 'hi', '--channel', 'telegram', '--chat-id', '200');
  await answerInBackground(home.context(), { channel: 'cli', chatId: 'work' }, 'hi');
  await expect.poll(() => home.turns('cli', 'work').catch(() => [])).toHaveLength(2);
  expect([0, 1, 2, 3].map(hasTools)).toEqual([true, false, false, true]);
});

test('a held run says so in an owner chat, and not to a guest', async () => {
  const { home, say } = await ownerSetup([], { AGENT_COMMAND: `${untilFile('go')}; exit 1` });
  const first = await home.spawn('first');
  for (const chat of ['200', '100']) {
    await home.spawn('second', '--after', first, '--send', '--session-channel', 'telegram', '--session-chat-id', chat);
  }
  home.write('go', '');
  expect(await nthQueued(home, 0)).toMatch(/\("second"\) is held: /);
  expect(await say('/status')).toContain('is held');
  expect(await queued(home)).toHaveLength(1);
});

test('a run that has spent its budget says so', async () => {
  const costly = { calls: [['list_files', {}]], usage: { prompt_tokens: 1e6, completion_tokens: 1e6 } } as Turn;
  const { home, say } = await ownerSetup([costly], { OPENAI_MODELS: 'gpt-4o' });
  const to = ['--send', '--session-channel', 'telegram', '--session-chat-id', '100'];
  const id = await home.spawn('look', '--budget', '0.01', ...to);
  expect(await nthQueued(home, 0)).toContain('has spent its budget');
  expect(runIdIn(await say(`/stop ${id}`))).toBe(id);
});

test('a replayed answer starts nothing twice, however the model words it, and can start what is new', async () => {
  const calls = (task: string, text: string): Turn => ({
    calls: [
      ['delegate', { task }],
      ['remind', { when: 'in 20m', text }],
    ],
  });
  let steps: Turn[] = [calls('count bikes', 'tea'), { status: 400 }];
  const { home, provider, server, say } = await ownerSetup((request) => (isRun(request) ? '42' : steps.shift()));
  stopSchedulerAfter(home);
  await say('count the bikes, and remind me of tea and cake');
  expect(await nthQueued(home, 0)).toMatch(/\n42$/);

  steps = [calls('Count the bikes', 'Tea time'), calls('count bikes', 'cake'), 'Done.'];
  await home.arka('webhook', 'replay', (await server.log('--outcome', 'failed'))[0].id);
  expect(provider.toolOutputs().join()).toMatch(/Not done again.*count bikes.*Not done again.*: tea/s);
  expect(await home.json('subagent', 'list')).toHaveLength(1);
  expect((await say('/status')).match(/(?<=^Reminder .*: )\w+$/gm)).toEqual(['tea', 'cake']);
});

test('session prompt shows what an owner chat is sent, as a group or not', async () => {
  const { home, provider, say } = await ownerSetup(['Hello.']);
  for (const group of [false, true]) {
    await say('hi', { group });
    const { parts } = await home.json('session', 'prompt', 'telegram', '100');
    expect(parts[0].text).toBe(provider.requests.at(-1).messages[0].content);
  }
});
