import { LLMock } from '@copilotkit/aimock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { chooseModel } from '../../src/agents/engines/model/choose-model.ts';
import { runModel } from '../../src/agents/engines/model/run-model.ts';
import { Meter } from '../../src/agents/usage/meter.ts';
import { makeHome } from '../helpers/home.ts';
import { PROVIDER_KEY } from '../helpers/provider.ts';
import { answer, makeRepository } from './setup.ts';

async function startMock() {
  const mock = new LLMock({ port: 0, host: '127.0.0.1' });
  await mock.start();
  onTestFinished(() => mock.stop());
  return mock;
}

function scriptGitLog(mock: LLMock) {
  mock.on({ toolResultContains: 'Teach the webhook to retry' }, { content: 'Today: webhook retries.' });
  const call = { name: 'git', arguments: JSON.stringify({ command: 'log', args: ['--since=midnight'] }) };
  mock.on({ userMessage: 'git log' }, { toolCalls: [call] });
}

describe.each([
  ['OPENAI', '/v1', '/v1/chat/completions'],
  ['ANTHROPIC', '', '/v1/messages'],
  ['GEMINI', '', ':streamGenerateContent'],
])('%s', (name, suffix, path) => {
  const homeFor = (mock: LLMock) =>
    makeHome({ [`${name}_API_KEY`]: PROVIDER_KEY, [`${name}_BASE_URL`]: mock.url + suffix });

  test('a sub-agent reads today’s git log through a tool', async () => {
    const mock = await startMock();
    scriptGitLog(mock);
    if (name === 'GEMINI') Object.assign(mock.getFixtures()[1].response, { finishReason: 'stop' });
    const home = homeFor(mock);
    const { cwd, commit } = makeRepository(home);
    commit('Teach the webhook to retry', { 'a.txt': 'a' });
    commit('Nothing');
    const { stdout } = await home.run(['subagent', 'spawn', "Summarize today's git log", '--json'], { cwd });
    const { id } = JSON.parse(stdout);
    expect(await home.arka('subagent', 'wait', id)).toBe('Today: webhook retries.\n');
    expect(await home.arka('subagent', 'logs', id)).toContain('[tool] git log --since=midnight\n[ok] 2 commits\n');
    expect(mock.getLastRequest()?.path).toContain(path);
  });

  test('any history is sent as alternating turns that start with the user', async () => {
    const mock = await startMock();
    mock.onMessage('hello', { content: 'Hi.' });
    const turns = [
      ['assistant', 'a'],
      ['assistant', 'b'],
      ['system', 'c'],
      ['bot', 'd'],
      ['assistant', ' '],
      ['user', 'e'],
    ];
    const { text } = await answer(homeFor(mock), { history: turns.map(([role, text]) => ({ role, text })) });
    expect(text).toBe('Hi.');
    expect(mock.getLastRequest()?.body.messages).toMatchObject([
      { role: 'system' },
      { role: 'user' },
      { role: 'assistant', content: 'a\n\nb' },
      { role: 'user', content: '[system] c\n\n[bot] d\n\ne\n\nhello' },
    ]);
  });

  test('a wrong key is one line on the terminal', async () => {
    const mock = await startMock();
    mock.nextRequestError(401, { message: `bad key ${PROVIDER_KEY}` });
    expect(await homeFor(mock).run(['ask', 'hello'])).toEqual({
      code: 1,
      stdout: '',
      stderr: `arka: no answer: ${name.toLowerCase()} refused the key (401). Change ${name}_API_KEY.\n`,
    });
  });

  test('a cut stream is a failure, and its text is not repeated', async () => {
    const mock = await startMock();
    const content = 'One two three four five six seven eight nine ten';
    mock.onMessage('hello', { content }, { chunkSize: 4, latency: 10, truncateAfterChunks: 6 });
    const { error, text } = await answer(homeFor(mock));
    expect(error).toContain('broke off');
    expect(text).toMatch(/^One/);
    expect(content.startsWith(text)).toBe(true);
  });
});

test('OpenAI’s own address is spoken to through the Responses API', async () => {
  const mock = await startMock();
  scriptGitLog(mock);
  const home = makeHome({ OPENAI_API_KEY: PROVIDER_KEY });
  const { cwd, commit } = makeRepository(home);
  commit('Teach the webhook to retry');
  const { settings } = home.context();
  const choice = await chooseModel(settings);
  // No variable can do this, as an address of the user's own means chat completions.
  for (const { account } of choice.candidates) account.base.value = `${mock.url}/v1`;
  let text = '';
  const emit = (event) => (text += event.type === 'text' ? event.text : '');
  const { signal } = new AbortController();
  await runModel(settings, choice, {
    history: [],
    message: 'git log',
    prompt: '',
    cwd,
    job: 'test',
    signal,
    emit,
    meter: new Meter(settings, { source: 'ask' }, emit),
    tools: { allow: [] },
  });
  expect(text).toBe('Today: webhook retries.');
  expect(mock.getLastRequest()?.path).toBe('/v1/responses');
});
