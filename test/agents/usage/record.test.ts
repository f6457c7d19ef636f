import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { costWords, dollars } from '../../../src/agents/usage/money.ts';
import { costOf } from '../../../src/agents/usage/prices.ts';
import { usageReport } from '../../../src/agents/usage/report.ts';
import { makeHome } from '../../helpers/home.ts';
import { costsBy, homeWithModel, PRICED, storeCall, total } from './setup.ts';

const NEVER = new Promise(() => {});
/** With a key, a closed model on loopback is a gateway's, and has its maker's price. */
const HOSTED = { OPENAI_MODELS: 'gpt-5.4-mini' };

test('each step of an answer, a run and a routine is recorded once, under all that it belongs to', async () => {
  const { home, provider } = await homeWithModel(['one', { calls: [['list', {}]] }, 'two', 'three']);
  await home.arka('ask', 'hi');
  const id = await home.spawn('Look', '--sync', '--session-channel', 'Slack', '--session-chat-id', 'Анна');
  await home.arka('routines', 'add', 'hourly', 'Say ok', '--name', 'tick');
  await home.arka('routines', 'run', 'tick');
  await expect.poll(() => total(home)).toMatchObject({ calls: 4, input_tokens: 400, output_tokens: 80, cost: 1.2 });
  expect(provider.requests).toHaveLength(4);
  expect(await costsBy(home, 'chat')).toEqual({ 'slack:Анна': 0.6, 'cli:default': 0.3, null: 0.3 });
  expect(await costsBy(home, 'run')).toMatchObject({ [id]: 0.6 });
  expect(await costsBy(home, 'routine')).toEqual({ tick: 0.3, null: 0.9 });
  expect(await costsBy(home, 'model')).toEqual({ 'openai/test-model': 1.2 });
  expect(await home.arka('subagent', 'resume', id)).toContain('Estimated cost: $0.60');
  expect((await home.json('subagent', 'status', id)).usage).toMatchObject({ calls: 2, cost: 0.6 });
  expect(await home.arka('usage', '--by', 'run')).toMatch(
    new RegExp(
      `CALLS +IN +CACHED +OUT +COST +RUN\n +2 +200 +0 +40 +\\$0.60 +${id}\n.*\\$1.20 +Total\n\nCosts are estimates`,
      's',
    ),
  );
});

test("a chat's summary is on the chat's account", async () => {
  const { home, provider } = await homeWithModel(['ok'], { ...PRICED, MESSAGE_SESSION_CONTEXT_TOKENS: '1000' });
  for (let turn = 0; turn < 12; turn++)
    await home.arka('session', 'push', 'cli', 'default', 'user', `${turn} ${'word '.repeat(150)}`);
  await home.arka('ask', 'hi');
  await expect.poll(() => home.read('config/message-sessions/cli_default.json')).toContain('"summary"');
  expect(provider.requests.length).toBeGreaterThan(1);
  expect((await home.json('usage', '--by', 'chat')).rows).toMatchObject([
    { name: 'cli:default', calls: provider.requests.length, unknown_cost_calls: 0 },
  ]);
});

test('prices come from the table or MODEL_PRICES, a local model is free, and the rest is unknown', async () => {
  const cost = (callee, env = {}) =>
    costOf(makeHome(env).context().settings, [callee], { input: 1e6, output: 1e6, cached: 4e5 });
  const listed = { provider: 'openai', model: 'gpt-5.4-mini' };
  expect(await cost(listed)).toBeCloseTo(0.6 * 0.75 + 0.4 * 0.075 + 4.5);
  expect(await cost(listed, { MODEL_PRICES: 'x=1/1, OpenAI/GPT-5.4-mini = $1/2/0.5' })).toBeCloseTo(2.8);
  expect(await cost({ ...listed, local: true })).toBe(0);
  expect(await cost({ provider: 'openai', model: 'made-up' })).toBeUndefined();
  expect(await cost({ provider: 'venice', model: 'gpt-5.4-mini' })).toBeUndefined();
  await expect(cost(listed, { MODEL_PRICES: 'gpt=cheap' })).rejects.toThrow(/MODEL_PRICES must be .* not "gpt=cheap"/);
});

test('unknown is never zero, and a sum says when a part of it is', async () => {
  const { home } = await homeWithModel(['ok'], {});
  await home.arka('ask', 'hi');
  await home.arka('ask', 'hi', '--model', 'openai:gpt-9-unheard-of');
  await home.run(['ask', 'hi'], { env: { AGENT_COMMAND: 'cat' } });
  expect(await costsBy(home, 'model')).toEqual({
    'openai/test-model': 0,
    'openai/gpt-9-unheard-of': null,
    command: null,
  });
  await home.run(['ask', 'hi'], { env: PRICED });
  expect(await home.arka('usage')).toMatch(/≥\$0\.30 +Total.*The cost of 2 calls is unknown/s);
  expect([0, 0.00001, 0.0031, 0.05, 1204.5].map(dollars)).toEqual([
    '$0.00',
    '<$0.0001',
    '$0.0031',
    '$0.05',
    '$1,204.50',
  ]);
  expect(costWords({ cost: 0, unknown: 1 })).toBe('unknown');
});

test('a call that is turned down is free, and one that is cut off, cancelled or killed is unknown', async () => {
  const held = { text: 'half', until: NEVER };
  const { home, provider } = await homeWithModel([{ status: 400 }, { text: 'half', finish: 'cut' }, held], HOSTED);
  await home.run(['ask', 'hi']);
  expect(await total(home)).toMatchObject({ calls: 1, failed_calls: 1, cost: 0, unknown_cost_calls: 0 });
  await home.run(['ask', 'hi']);
  const cancelled = await home.spawn('Wait');
  await expect.poll(() => provider.requests.length).toBe(3);
  await home.arka('subagent', 'cancel', cancelled);
  const killed = await home.spawn('Wait');
  await expect.poll(() => provider.requests.length).toBe(4);
  process.kill(home.record(killed).pid, 'SIGKILL');
  await home.run(['subagent', 'wait', killed]);
  expect(await total(home)).toMatchObject({ calls: 4, failed_calls: 3, cost: null, unknown_cost_calls: 3 });
});

test('writers side by side lose nothing, even straight after a torn line', async () => {
  const { home } = await homeWithModel(['ok']);
  appendFileSync(storeCall(home, 0), '{"state":"ended","cost":9');
  await Promise.all(
    [...'abcdef'].map((name) => home.arka('subagent', 'spawn', name, '--queue', '--sync', '--session-channel', 'one')),
  );
  expect(await costsBy(home, 'chat')).toEqual({ 'one:default': 1.8, null: 1 });
  expect(await total(home)).toMatchObject({ calls: 7, unknown_cost_calls: 0 });
});

test('an answer is given even when its call cannot be recorded', async () => {
  const { home } = await homeWithModel(['ok']);
  home.write('config/usage', 'in the way');
  expect(await home.run(['ask', 'hi'])).toMatchObject({
    code: 0,
    stdout: 'ok\n',
    stderr: expect.stringContaining('Usage is not being recorded'),
  });
});

test("days are the person's own", async () => {
  const { home } = await homeWithModel(['ok']);
  const zones = ['Pacific/Kiritimati', 'Pacific/Pago_Pago'];
  for (const TZ of zones) await home.run(['ask', 'hi'], { env: { TZ } });
  const days = zones.map((timeZone) => new Date().toLocaleDateString('sv', { timeZone }));
  expect(Object.keys(await costsBy(home, 'day'))).toEqual(days);
});

test('--since counts whole days, hours or from a date, and bad words are refused', async () => {
  const home = makeHome();
  for (const daysAgo of [0, 0.25, 6, 7, 45, 400]) storeCall(home, daysAgo);
  const date = new Date(Date.now() - 45 * 86_400_000).toISOString().slice(0, 10);
  for (const [since, calls] of [
    ['2h', 1],
    ['7h', 2],
    ['7d', 3],
    ['8 days', 4],
    [date, 5],
    ['99999999w', 6],
  ]) {
    expect((await total(home, '--since', since)).calls, since).toBe(calls);
  }
  for (const args of [
    ['--since', 'lately'],
    ['--since', '2027-02-30'],
    ['--by', 'colour'],
  ]) {
    expect(await home.run(['usage', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(args[1]) });
  }
});

test('saved sums agree with the logs as those grow or go, and when they are damaged', () => {
  const home = makeHome();
  const report = () => usageReport(home.context(), { by: 'run', limit: 9 });
  const logs = Array.from({ length: 400 }, (_, index) =>
    storeCall(home, index % 2, { run: `r${index % 4}`, cost: 0.1 }),
  );
  expect(report().total.cost).toBe(40);
  storeCall(home, 0, { run: 'r3' });
  expect(report().rows[0]).toMatchObject({ name: 'r3', cost: 11 });
  expect(home.read('config/usage/.sums/all.run')).toContain('r3');
  rmSync(logs[1]);
  expect(report().total.cost).toBe(21);
  home.write('config/usage/.sums/all.run', '{"keys":["a"],"numbers":[]}');
  expect(report().total.cost).toBe(21);
});

test('deleting a chat takes its name out, and keeps the sums', async () => {
  const { home } = await homeWithModel(['ok']);
  const spawn = (chat) => home.spawn('Go', '--sync', '--session-channel', 'slack', '--session-chat-id', chat);
  for (const chat of ['secret-plans', 'other']) await spawn(chat);
  await home.arka('session', 'delete', 'slack', 'secret-plans');
  const folder = join(home.config, 'usage');
  const files = readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name)));
  expect(files.filter((path) => statSync(path).isFile() && readFileSync(path, 'utf8').includes('secret'))).toEqual([]);
  await spawn('secret-plans');
  expect(await costsBy(home, 'chat')).toEqual({
    '(deleted chats)': 0.3,
    'slack:other': 0.3,
    'slack:secret-plans': 0.3,
  });
});
