import { expect, test } from 'vitest';
import { knownAgentNamed } from '../../../src/agents/engines/acp/known-agents.ts';
import { Spending } from '../../../src/agents/engines/acp/spending.ts';
import { makeHome } from '../../helpers/home.ts';
import { costsBy, total } from '../usage/setup.ts';
import { runs, withCoder } from './coder.ts';

const request = (used, more = {}) => ({ sessionUpdate: 'usage_update', used, size: 1_000_000, ...more });

// The same turn as each agent counts it: 100 tokens in, of which 60 cached, and 30 out, of which 10 thoughts.
test.each([
  ['gemini', { inputTokens: 100, outputTokens: 20, thoughtTokens: 10, totalTokens: 120 }],
  ['codex', { inputTokens: 40, outputTokens: 30, thoughtTokens: 10, totalTokens: 130 }],
  ['claude', { inputTokens: 40, outputTokens: 30, totalTokens: 130 }],
  ['opencode', { inputTokens: 40, outputTokens: 20, thoughtTokens: 10, totalTokens: 130 }],
])("%s's cached tokens and thoughts are counted once", (name, usage) => {
  const events = [];
  const partner = { name, known: knownAgentNamed(name), model: undefined };
  const spending = new Spending(partner, undefined, 0, (event) => events.push(event));
  spending.takeResponse({ stopReason: 'end_turn', usage: { ...usage, cachedReadTokens: 60 } });
  expect(events).toMatchObject([{ input: 100, cached: 60, output: 30 }]);
});

test('a turn is priced by the model that answered, and not as one long prompt', async () => {
  const tokens = (input_tokens) => ({ input_tokens, output_tokens: 0 });
  const model_usage = [
    { model: 'gemini-2.5-pro', token_count: tokens(150_000) },
    { model: 'auto', token_count: tokens(250_000) },
  ];
  const end = { _meta: { quota: { token_count: tokens(400_000), model_usage } } };
  const turn = [request(150_000), runs('a'), request(125_000), runs('b'), request(125_000), 'Done.', { end }];
  const { home, spawn } = withCoder({ turns: [turn] });
  await spawn('--sync', '--allow', 'shell');
  // $1.25 for a million, where prompts of over 200,000 tokens cost twice that.
  expect(await costsBy(home, 'model')).toEqual({ 'coder/gemini-2.5-pro': 0.5 });
});

test("an agent's own figure goes to the model that it names", async () => {
  const update = request(1, { cost: { amount: 2, currency: 'USD' }, _meta: { '_claude/model': 'opus' } });
  const { home, spawn } = withCoder({ turns: [[update, 'Done.']] });
  await spawn('--sync');
  expect(await costsBy(home, 'model')).toEqual({ 'coder/opus': 2 });
});

test('a budget holds a turn that has reported no cost yet, and the real cost replaces the guess', async () => {
  const usage = { inputTokens: 2500, outputTokens: 0, totalTokens: 2500 };
  const turn = [request(900), request(1000), runs('a'), request(2000), runs('b'), 'Done.', { end: { usage } }];
  const env = { MODEL_PRICES: 'coder=1000/1000/100', DAILY_BUDGET: '9' };
  const { home, spawn, answers, events } = withCoder({ turns: [turn] }, '', makeHome(env));
  const id = await spawn('--budget', '1.50', '--allow', 'shell');
  // 2,000 fresh tokens and 1,000 cached.
  await expect.poll(() => home.record(id).paused).toMatchObject({ on: 'budget', spent: 2.1 });
  expect(answers()).toHaveLength(1);
  expect(await total(home)).toMatchObject({ cost: null });
  expect(events(id).findLast(({ type }) => type === 'context')).toMatchObject({ used: 2000, window: 1_000_000 });
  await home.arka('subagent', 'budget', id, '1');
  await home.arka('subagent', 'wait', id);
  expect(await home.json('usage')).toMatchObject({ total: { cost: 2.5 }, daily_budget: { spent: 2.5 } });
});

test('a budget for an agent that picks its own model asks for the model', async () => {
  const { home } = withCoder({ turns: [['Done.']] });
  const { stderr } = await home.run(['subagent', 'spawn', 'Do it', '--agent', 'coder', '--budget', '1']);
  expect(stderr).toContain('Name its model with --model');
});
