import { expect, test } from 'vitest';
import { openDashboard } from '../../helpers/dashboard.ts';
import { makeHome } from '../../helpers/home.ts';
import { serve, texts, webhookHome } from '../../webhook/server.ts';
import { runs, withCoder } from '../acp/coder.ts';
import { homeWithModel, PRICED, storeCall, total } from './setup.ts';

const step = (path: string) => ({ calls: [['list', { path }]] as [string, unknown][] });
const STEPS = [step('.'), step('config'), step('cache'), 'done'];

test('a run at its budget calls nothing more and frees its slot, until it is given more', async () => {
  const { home, provider } = await homeWithModel(STEPS, { ...PRICED, SUBAGENT_MAX: '1' });
  const id = await home.spawn('Work', '--budget', '$0.50');
  await expect.poll(() => home.record(id).paused).toMatchObject({ on: 'budget', spent: 0.6 });
  expect(await home.arka('subagent', 'list')).toContain('(at its budget)');
  expect((await home.run(['subagent', 'resume', id])).stderr).toContain(`subagent budget ${id}`);
  const other = await home.run(['subagent', 'spawn', 'Other', '--queue', '--sync'], { env: { AGENT_COMMAND: 'cat' } });
  expect([other.code, provider.requests.length]).toEqual([0, 2]);

  expect(await home.arka('subagent', 'budget', id, '0.10')).toContain('has a budget of $0.70');
  await expect.poll(() => home.record(id).paused).toMatchObject({ on: 'budget', spent: 0.9 });
  await home.arka('subagent', 'budget', id, '0.01');
  // Its last call goes past the budget, and the answer is not held back for that.
  expect(await home.arka('subagent', 'wait', id)).toBe('done\n');

  await home.arka('subagent', 'resume', id, 'Again');
  await expect.poll(() => home.record(id).paused).toMatchObject({ on: 'budget', spent: 1.2 });
  await home.arka('subagent', 'cancel', id);
  expect(await home.arka('subagent', 'resume', id, '--continue', '--budget', '1', '--sync')).toContain('[done]');
});

test('calls that report no tokens count towards a budget by a guess, and still show as unknown', async () => {
  const { home } = await homeWithModel([{ ...step('.'), usage: {} }, 'done']);
  const id = await home.spawn('Work', '--budget', '0.01');
  await expect.poll(() => home.record(id).paused?.on).toBe('budget');
  expect(await total(home)).toMatchObject({ cost: null, unknown_cost_calls: 1 });
});

test("a coding agent's own figure wins over a price, and past its budget its next request waits", async () => {
  const cost = { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount: 2, currency: 'USD' } };
  const { home, spawn, answers } = withCoder(
    { turns: [[cost, runs('ls'), 'Done.']] },
    '',
    makeHome({ MODEL_PRICES: 'coder=9/9' }),
  );
  const id = await spawn('--budget', '1', '--allow', 'shell');
  await expect.poll(() => home.record(id).paused).toMatchObject({ on: 'budget', spent: 2 });
  expect(answers()).toEqual([]);
  await home.arka('subagent', 'budget', id, '1');
  expect(await home.arka('subagent', 'wait', id)).toBe('Done.\n');
  expect(await total(home)).toMatchObject({ calls: 1, cost: 2, unknown_cost_calls: 0 });
});

test('a budget that could not be kept, or is no amount, is refused', async () => {
  const { home } = await homeWithModel(['ok'], { OPENAI_MODELS: 'gpt-9-unheard-of' });
  const spawn = (budget: string, env = {}) => home.run(['subagent', 'spawn', 'Work', '--budget', budget], { env });
  expect(await spawn('1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('MODEL_PRICES=openai/gpt-9-unheard-of=IN/OUT'),
  });
  expect((await spawn('1', { AGENT_COMMAND: 'cat' })).stderr).toContain('no price is known for command');
  for (const budget of ['0', '-1', '1,50', 'lots', '']) expect((await spawn(budget)).code, budget).toBe(2);
  expect(await home.json('subagent', 'list')).toEqual([]);
  expect((await home.run(['usage'], { env: { DAILY_BUDGET: 'ten' } })).stderr).toContain('DAILY_BUDGET must be');
});

test('past DAILY_BUDGET a message is stored and can be replayed, a routine is skipped, and the person is answered', async () => {
  const { provider } = await homeWithModel(['ok']);
  const home = webhookHome({ ...provider.env, ...PRICED, AGENT_COMMAND: '', WEBHOOK_COMMAND: '' });
  home.write('config/.env', 'DAILY_BUDGET=0.30\n');
  storeCall(home, 1, { cost: 50 });
  const { post, log } = await serve(home);
  expect((await post({ text: 'first' })).body.output).toBe('ok');
  const { body } = await post({ text: 'second' });
  expect(body).toMatchObject({ ok: false, output: '' });
  expect((await log())[0]).toMatchObject({
    outcome: 'failed',
    detail: expect.stringContaining('DAILY_BUDGET of $0.30 is used up'),
  });
  await home.arka('routines', 'add', 'hourly', 'Say ok', '--name', 'tick');
  expect((await home.run(['routines', 'run', 'tick'])).code).toBe(2);
  expect(await home.arka('routines', 'show', 'tick')).toContain('skipped: DAILY_BUDGET');
  expect(provider.requests).toHaveLength(1);
  expect(await home.arka('ask', 'hi')).toBe('ok\n');

  home.write('config/.env', 'DAILY_BUDGET=5\n');
  await expect.poll(async () => (await home.run(['webhook', 'replay', body.delivery_id])).code).toBe(0);
  expect(await texts(home, 'webhook', 'default')).toEqual(['first', 'ok', 'second', 'ok']);
});

test('the dashboard shows what today and a run cost, and gives a run at its budget more', async () => {
  const { home } = await homeWithModel(STEPS);
  const terminal = await openDashboard(home);
  const id = await home.spawn('Work', '--budget', '0.50');
  await terminal.waitFor(/\$0\.60 today.*1 needs you/);
  terminal.press('!');
  await terminal.waitFor('At its budget of $0.50');
  terminal.press('r');
  await terminal.waitFor('More money for');
  terminal.type('0.1\r');
  await expect.poll(() => home.record(id).paused?.spent).toBe(0.9);
  terminal.press('2');
  await terminal.waitFor(/\$0\.90, budget \$0\.70.*\+ give more/s);
  terminal.press('+');
  await terminal.waitFor('More money for');
  terminal.type('2\r');
  expect(await home.arka('subagent', 'wait', id)).toBe('done\n');
  await terminal.waitFor('$1.20 today');
});

test('$ opens a table and a chart, which scroll, regroup and follow new calls', async () => {
  const home = makeHome();
  for (let daysAgo = 0; daysAgo < 40; daysAgo++) storeCall(home, daysAgo, { cost: daysAgo + 1, run: `run-${daysAgo}` });
  const terminal = await openDashboard(home, { columns: 80, rows: 24 });
  terminal.press('$');
  await terminal.waitFor(/Total \$465\.00.*Cost by day, up to \$30\.00.*█.*DAY +CALLS +IN +CACHED +OUT +COST/s);
  terminal.press('G');
  await terminal.waitFor(/1,000 +0 +10 +\$30\.00/);
  terminal.press('b', 'b', 't', 't');
  await terminal.waitFor(/Usage by run, today.*run-0 /s);
  storeCall(home, 0, { cost: undefined, run: 'mystery' });
  await terminal.waitFor(/Total ≥\$1\.00.*mystery .*unknown/s);
});
