import { expect, test } from 'vitest';
import { makeHome } from '../helpers/home.ts';
import { PROVIDER_KEY } from '../helpers/provider.ts';
import { answer, serve, withModel } from './setup.ts';

const NOW = { 'retry-after': '0' };

test.each([
  ['429', { status: 429, headers: NOW }, 'Trying again in 0 s'],
  ['429 with a wait', { status: 429, headers: { 'retry-after': '0.2' } }, 'Trying again in 0.2 s'],
  ['500', { status: 500 }, 'answered 500'],
  ['a stream cut before its text', { text: '\n', finish: 'cut' }, 'Trying again'],
  ['an empty answer', { text: '' }, 'empty answer'],
] as const)('%s is retried', async (_, fault, note) => {
  const { home } = await withModel([fault, 'Fine.']);
  expect(await answer(home)).toMatchObject({ error: undefined, text: 'Fine.', notes: [expect.stringContaining(note)] });
});

test.each([
  [
    { status: 401, text: 'Incorrect API key provided: sk-te***cdef' },
    1,
    /^openai refused the key \(401\). Change OPENAI_API_KEY.$/,
  ],
  [
    { status: 404, text: 'The model does not exist' },
    1,
    /^openai has no model test-model \(404\). Change OPENAI_MODELS.$/,
  ],
  [{ status: 429, headers: { 'retry-after': '3600' } }, 1, /Try again in 3600 s/],
  [{ status: 429, headers: NOW }, 3, /limiting requests \(429\)/],
  [{ status: 500, headers: NOW, text: `oops\n${PROVIDER_KEY}` }, 3, /^openai answered 500: oops \[hidden\]$/],
  [{ status: 400, text: 'maximum context length is 8 tokens' }, 1, /too long/],
  [{ text: 'Half', pace: 50, finish: 'cut' }, 1, /broke off/],
  [{ text: 'Half', finish: 'none' }, 1, /broke off/],
  [{ text: 'Half', finish: 'length' }, 1, /length limit/],
  [{ text: 'Half', finish: 'content_filter' }, 1, /content filter/],
] as const)('%o fails with its cause', async (fault, requests, cause) => {
  const { home, provider } = await withModel([fault]);
  const { error, text } = await answer(home);
  expect(error).toMatch(cause);
  expect(text).toBe('status' in fault ? '' : 'Half');
  expect(provider.requests).toHaveLength(requests);
});

test('a tool call in a turn that was cut short is not run', async () => {
  const { home } = await withModel([{ calls: [['shell', { command: 'touch ran' }]], finish: 'length' }]);
  expect((await answer(home, { tools: { allow: ['shell'] } })).error).toContain('length limit');
  expect(home.has('ran')).toBe(false);
});

test('a server that is down is named with its variable', async () => {
  const { home, provider } = await withModel([]);
  provider.close();
  expect((await answer(home)).error).toMatch(/cannot reach openai at 127.*ECONNREFUSED.*OPENAI_BASE_URL/);
});

test('keys rotate on refusals and quotas, and the one that works is kept', async () => {
  const { home, provider } = await withModel(
    [{ status: 401 }, { status: 429 }, { calls: [['list_files', {}]] }, 'Fine.'],
    {
      OPENAI_API_KEY: 'one',
      OPENAI_API_KEYS: 'one; your_key_here, two',
      OPENAI_API_KEY_1: 'three',
    },
  );
  expect((await answer(home, { tools: { allow: [] } })).text).toBe('Fine.');
  expect(provider.requests.map(({ headers }) => headers.authorization?.slice(7))).toEqual([
    'one',
    'two',
    'three',
    'three',
  ]);
});

test('a retired model gives way to its provider’s next, and its variable is named either way', async () => {
  const env = { AI_PREFERRED_PROVIDER: 'openai', AI_PREFERRED_MODEL: 'old' };
  const retired = { status: 400, text: 'The model `old` has been decommissioned' };
  const { text, notes } = await answer((await withModel([retired, 'Fine.'], env)).home);
  expect(text).toBe('Fine.');
  expect(notes).toEqual(['openai has no model old (400). Change AI_PREFERRED_MODEL. Trying openai/test-model.']);
  expect((await answer((await withModel([retired], env)).home)).error).toMatch(/Change AI_PREFERRED_MODEL.$/);
});

test('only a fallback list moves a conversation to a second provider, and not once text is out', async () => {
  const first = await serve([{ status: 401 }, { status: 401 }, { text: 'Half', finish: 'none' }]);
  const second = await serve(['Second.']);
  const env = { GROQ_API_KEY: 'k', GROQ_API_BASE: first.url, ...second.env };
  expect((await answer(makeHome({ ...env, LLM_FALLBACK: '1' }))).error).toContain('GROQ_API_KEY');
  expect(second.requests).toEqual([]);
  const listed = makeHome({ ...env, LLM_FALLBACK: 'groq:a,groq:b,openai:c' });
  expect((await answer(listed)).text).toBe('Second.');
  expect(await answer(listed)).toMatchObject({ text: 'Half', error: expect.stringContaining('broke off') });
  expect(second.requests).toHaveLength(1);
});

test('a model that repeats one call is warned, and then stopped', async () => {
  const { home, provider } = await withModel([{ calls: [['list_files', {}]] }]);
  expect((await answer(home, { tools: { allow: [] } })).error).toContain('same list_files call 8 times');
  expect(provider.requests).toHaveLength(8);
  expect(provider.toolOutputs().findIndex((output) => output.includes('this call before'))).toBe(2);
});

test('malformed and unknown calls go back to the model, once each', async () => {
  const calls = [
    ['read_file', '{"path":'],
    ['read_file', { path: {} }],
    ['shell', { command: 'true' }],
  ];
  const { home, provider } = await withModel([{ calls }, 'Sorry.']);
  expect((await answer(home, { tools: { allow: [] } })).text).toBe('Sorry.');
  expect(provider.toolOutputs().map((output) => output.split('.')[0])).toEqual([
    'bad arguments',
    'bad arguments',
    'no such tool',
  ]);
  expect(provider.requests[0].tools).toEqual(['read_file', 'list_files', 'search', 'git']);
});

test('a stranger’s text gets no tools and no word of the machine', async () => {
  const { home, provider } = await withModel([{ calls: [['list_files', {}]] }, 'No.']);
  const { text, events } = await answer(home);
  expect(text).toBe('No.');
  expect(events.map(({ type }) => type)).not.toContain('tool_call');
  expect(provider.requests[0].tools).toEqual([]);
  expect(JSON.stringify(provider.requests[1].messages)).not.toMatch(/arka-test|linux|darwin|folder/);
});

test.each([
  [['\n<th', 'ink>Is it for me', '? No.</thi', 'nk>\n', '\nNO_REPLY'], 'NO_REPLY'],
  [['<think></think>Use a ', '<think> tag.'], 'Use a <think> tag.'],
  [['<', 'table>'], '<table>'],
  [['<'], '<'],
  [['  ', 'indented'], '  indented'],
])('leading reasoning is no part of the answer: %j gives %j', async (pieces, text) => {
  const { home } = await withModel([{ text: pieces }]);
  expect(await answer(home)).toMatchObject({ error: undefined, text });
});

test('reasoning with no answer after it is tried again', async () => {
  const { home } = await withModel([{ text: '<think>Well' }, 'Fine.']);
  expect(await answer(home)).toMatchObject({ text: 'Fine.', notes: [expect.stringContaining('empty answer')] });
});

const whole = (body: object) => ({
  raw(response) {
    const text = JSON.stringify(body, null, 2);
    response.write(`\n${text.slice(0, 9)}`, () => response.end(text.slice(9)));
  },
});
const completion = (message: object, finish_reason?: string) =>
  whole({
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
    usage: { prompt_tokens: 7, completion_tokens: 3, total_tokens: 10 },
  });

test.each([
  ['OPENAI_BASE_URL', 'openai'],
  ['GROQ_API_BASE', 'groq'],
  ['MISTRAL_API_BASE', 'mistral'],
  ['DEEPSEEK_API_BASE', 'deepseek'],
  ['OPENROUTER_API_BASE', 'openrouter'],
])('a server at %s that ignores `stream` is understood, tool calls and all', async (variable, slug) => {
  const call = (id: string) => ({ id, type: 'function', function: { name: 'list_files', arguments: '{}' } });
  const provider = await serve([
    completion({ content: null, tool_calls: [call('a'), call('b')] }, 'tool_calls'),
    completion({ content: 'Très bien.' }, 'stop'),
  ]);
  const home = makeHome({ [variable]: provider.url, [`${slug.toUpperCase()}_API_KEY`]: PROVIDER_KEY });
  const { error, text, events } = await answer(home, { tools: { allow: [] } }, { model: `${slug}:test-model` });
  expect({ error, text }).toEqual({ error: undefined, text: 'Très bien.' });
  expect(provider.toolOutputs()).toHaveLength(2);
  expect(events).toContainEqual(expect.objectContaining({ type: 'usage', input: 7, output: 3 }));
});

test.each([
  [completion({ content: 'Half' }, 'length'), /length limit/],
  [whole({ error: { message: 'maximum context length is 8 tokens' } }), /too long/],
])('a whole answer that is cut short, or is an error, still fails with its cause', async (reply, cause) => {
  const { home } = await withModel([reply]);
  expect((await answer(home)).error).toMatch(cause);
});
