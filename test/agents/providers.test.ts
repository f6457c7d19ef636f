import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, createServer as createSocketServer } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { chooseModel, labelOf } from '../../src/agents/engines/model/choose-model.ts';
import { makeHome } from '../helpers/home.ts';
import { answer, gate, serve, withModel } from './setup.ts';

const TOOLS = { tools: { allow: [] } };
const LIST = [['list_files', {}]];
const QUICK = { MODEL_IDLE_SECONDS: '0.3' };
const homeOf = (name: string, { url }, env = {}) =>
  makeHome({ [`${name}_API_KEY`]: 'k', [name === 'OLLAMA' ? 'OLLAMA_HOST' : `${name}_API_BASE`]: url, ...env });
const shown = (events) =>
  events.reduce(
    (all, { type, text }) => (type === 'text' ? all + text : type === 'retract' ? all.slice(0, -text.length) : all),
    '',
  );
/** Writes one piece for as long as the client listens. */
const forever = (piece: string, everyMs: number) => ({
  raw(response) {
    const timer = setInterval(() => response.write(piece), everyMs);
    response.on('close', () => clearInterval(timer));
  },
});
const chunk = (delta: object) => `data: ${JSON.stringify({ choices: [{ index: 0, delta }] })}\n\n`;
const DETAILS = [{ type: 'reasoning.encrypted', data: 'signed', format: 'google-gemini-v1', id: 'call_0' }];

test.each([
  ['GROQ', { reasoning: 'Hm.' }, { reasoning: 'Hm.' }],
  ['DEEPSEEK', { reasoning_content: 'Hm.' }, { reasoning_content: 'Hm.' }],
  ['MOONSHOT', { reasoning_content: 'Hm.' }, { reasoning_content: 'Hm.' }],
  ['TOGETHER', { reasoning: 'Hm.' }, { reasoning: 'Hm.' }],
  ['OPENROUTER', { reasoning_details: DETAILS }, { reasoning_details: DETAILS }],
  ['OLLAMA', { thinking: 'Hm.' }, { thinking: 'Hm.' }],
  [
    'MISTRAL',
    { content: [{ type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] }] },
    { content: [{ type: 'thinking' }] },
  ],
])('%s gets its reasoning back in its own form', async (name, delta, back) => {
  const provider = await serve([{ delta, calls: LIST }, 'Fine.']);
  const home = homeOf(name, provider);
  expect(await answer(home, TOOLS)).toMatchObject({ error: undefined, text: 'Fine.' });
  const said = provider.requests[1].messages[2];
  expect(said).toMatchObject(back);
  expect('reasoning_content' in said).toBe('reasoning_content' in back);
});

test('a server that refuses its own reasoning is asked again without it', async () => {
  const refusal = { status: 400, text: "property 'reasoning_content' is unsupported" };
  const first = { delta: { reasoning_content: 'Hm.' }, calls: LIST };
  const { home } = await withModel(({ body }, index) =>
    index === 0 ? first : body.includes('Hm.') ? refusal : 'Fine.',
  );
  expect((await answer(home, TOOLS)).text).toBe('Fine.');
});

test('a second provider gets none of the first one’s reasoning, and usage names who answered', async () => {
  const first = await serve([{ delta: { reasoning_content: 'Hm.' }, calls: LIST }, { status: 401 }]);
  const usage = { prompt_tokens: 100, completion_tokens: 20, prompt_tokens_details: { cached_tokens: 60 } };
  const second = await serve([{ text: 'Fine.', usage }]);
  const { events } = await answer(
    homeOf('DEEPSEEK', first, { ...second.env, LLM_FALLBACK: 'deepseek:a,openai:b' }),
    TOOLS,
  );
  expect(second.requests[0].body).not.toContain('Hm.');
  expect(events.filter(({ type }) => type === 'usage')).toMatchObject([
    { provider: 'deepseek', model: 'a', local: false },
    { provider: 'openai', model: 'b', input: 100, output: 20, cached: 60, cacheWritten: 0, local: true },
  ]);
});

test('Claude is sent cache marks, and the same instructions and signed thinking at each step', async () => {
  const events = (index: number) => [
    {
      type: 'message_start',
      message: { id: 'm', model: 'claude-real', usage: { input_tokens: 5, cache_creation_input_tokens: 7 } },
    },
    { type: 'content_block_start', index: 0, content_block: { type: 'thinking', thinking: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'signature_delta', signature: `signed${index}` } },
    { type: 'content_block_stop', index: 0 },
    {
      type: 'content_block_start',
      index: 1,
      content_block:
        index < 2 ? { type: 'tool_use', id: `t${index}`, name: 'list_files', input: {} } : { type: 'text', text: '' },
    },
    ...(index < 2 ? [] : [{ type: 'content_block_delta', index: 1, delta: { type: 'text_delta', text: 'Fine.' } }]),
    { type: 'content_block_stop', index: 1 },
    { type: 'message_delta', delta: { stop_reason: index < 2 ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 2 } },
    { type: 'message_stop' },
  ];
  const stream = (index: number) =>
    events(index)
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join('');
  const provider = await serve((_, index) => ({ raw: (response) => response.end(stream(index)) }));
  const answered = await answer(homeOf('ANTHROPIC', provider), TOOLS);
  expect(answered).toMatchObject({ error: undefined, text: 'Fine.' });
  expect(answered.events[0]).toMatchObject({ type: 'usage', model: 'claude-real', input: 12, cacheWritten: 7 });
  const [, second, third] = provider.requests.map(({ body }) =>
    JSON.parse(body.replaceAll(',"cache_control":{"type":"ephemeral"}', '')),
  );
  expect({ ...third, messages: third.messages.slice(0, 3) }).toEqual(second);
  expect(third.messages[1].content[0]).toMatchObject({ type: 'thinking', signature: 'signed0' });
  expect(JSON.stringify(third.system)).not.toMatch(/\d:\d\d/);
  const { system, messages } = JSON.parse(provider.requests[2].body);
  for (const block of [system[0], messages.at(-1).content.at(-1)]) expect(block).toHaveProperty('cache_control');
});

test('Ollama’s cloud models, and models that cannot chat, are not chosen unasked', async () => {
  const { host } = await serve(
    [],
    [
      { name: 'big:latest', remote_host: 'https://ollama.com:443' },
      { name: 'huge:120b-cloud' },
      { name: 'finder:latest', capabilities: ['embedding'] },
      { name: 'sharp-vision:4b', capabilities: ['completion', 'vision'] },
    ],
  );
  const { candidates } = await chooseModel(makeHome({ OLLAMA_HOST: host }).context().settings);
  expect(candidates.map(labelOf)).toEqual(['ollama/sharp-vision:4b']);
});

test('HTTP_PROXY is used, but not for loopback or a host in NO_PROXY', async () => {
  const provider = await serve(['Fine.']);
  const port = Number(provider.host.split(':')[1]);
  const asked = [];
  const proxy = createServer((incoming, response) => {
    asked.push(new URL(incoming.url).host);
    const { method, headers } = incoming;
    incoming.pipe(request(`${provider.url}/chat/completions`, { method, headers }, (reply) => reply.pipe(response)));
  }).on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${proxy.address().port}`;
  const through = (url: string, env: object) => answer(homeOf('GROQ', { url }, env));
  // This address reaches the same server without counting as loopback.
  const host = `[::ffff:7f00:1]:${port}`;
  expect((await through(provider.url, { HTTP_PROXY: address })).text).toBe('Fine.');
  await through(`http://${host}/v1`, { HTTP_PROXY: address, no_proxy: '*' });
  expect(asked).toEqual([]);
  expect((await through(`http://${host}/v1`, { HTTP_PROXY: address })).text).toBe('Fine.');
  // The server speaks no TLS, so this gets as far as the tunnel.
  expect((await through(`https://${host}/v1`, { https_proxy: `http://${address}` })).error).toContain('https_proxy');
  expect(asked.slice(0, 2)).toEqual([host, host]);
});

test('a SOCKS proxy is used, and is left to look up the name', async () => {
  const provider = await serve(['Fine.']);
  let asked = '';
  const proxy = createSocketServer(async (socket) => {
    await once(socket, 'data');
    socket.on('error', () => {}).write(Buffer.from([5, 0]));
    asked = String(await once(socket, 'data'));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(connect(Number(provider.host.split(':')[1]), '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { HTTP_PROXY: `socks5h://127.0.0.1:${proxy.address().port}` };
  const home = homeOf('GROQ', { url: 'http://models.invalid/v1' }, env);
  expect(await home.run(['ask', 'hello'])).toMatchObject({ code: 0, stdout: 'Fine.\n' });
  expect(asked).toContain('models.invalid');
});

test.each(['OPENAI', 'GROQ', 'MISTRAL', 'DEEPSEEK', 'OPENROUTER'])(
  '[DONE] ends a whole answer from %s',
  async (name) => {
    const provider = await serve([
      { calls: LIST, finish: 'done' },
      { text: 'Fine.', finish: 'done' },
    ]);
    expect(await answer(homeOf(name, provider), TOOLS)).toMatchObject({ error: undefined, text: 'Fine.', notes: [] });
  },
);

const [FINE, DONE] = [chunk({ content: 'Fine.' }), 'data: [DONE]\n\n'];
const ending = (finish_reason: string) => `data: ${JSON.stringify({ choices: [{ delta: {}, finish_reason }] })}\n\n`;
const USAGE_ALONE = 'data: {"usage":{"prompt_tokens":1,"completion_tokens":1}}\n\n';

test.each([
  ['more after [DONE]', `${FINE}${DONE}data: {"choices":[],"cost":"0.000000000000"}\n\n`, undefined],
  ['a ping', `event: ping\ndata: {}\n\n${FINE}${DONE}`, undefined],
  ['STOP', FINE + ending('STOP'), undefined],
  ['the usage alone', FINE + ending('stop') + USAGE_ALONE, undefined],
  ['the usage after a length limit', FINE + ending('length') + USAGE_ALONE + DONE, expect.stringContaining('length')],
  ['a piece of the wrong type', FINE + chunk({ content: 7 }) + DONE, expect.stringContaining('broke off')],
])('a stream with %s is whole only if no text is missing', async (_, stream, error) => {
  const { home } = await withModel([{ raw: (response) => response.end(stream) }]);
  expect(await answer(home)).toMatchObject({ error, text: 'Fine.' });
});

test('a stream that stays open after the finish reason has given a whole answer', async () => {
  const { home } = await withModel([{ raw: (response) => response.write(FINE + ending('stop')) }]);
  expect(await answer(home)).toMatchObject({ error: undefined, text: 'Fine.' });
});

test('a connection that breaks after the finish reason has given a whole answer', async () => {
  const { opened, open } = gate();
  const raw = (response) => response.write(FINE + ending('stop'), () => opened.then(() => response.destroy()));
  const { home } = await withModel([{ raw }]);
  expect((await answer(home, { emit: open })).error).toBeUndefined();
});

test.each([
  ['I should stay quiet.\n</think>\n\nNO_REPLY', 'NO_REPLY'],
  ['Quiet.</think>NO_REPLY', 'NO_REPLY'],
  ['so I stay quiet</think>NO_REPLY', 'NO_REPLY'],
  ['<thinking>Not for me</thinking>\nNO_REPLY', 'NO_REPLY'],
  ['<thought>Not for me</thought>NO_REPLY', 'NO_REPLY'],
  ['Wrap it as <think>so</think>then answer.'],
  ['Not for me\r\n</think>\r\nNO_REPLY', 'NO_REPLY'],
  ['</think>\n\nHello', 'Hello'],
  ['[THINK]Not for me[/THINK]NO_REPLY', 'NO_REPLY'],
  ['Not for me.[/THINK]\nHello', 'Hello'],
  ['[THE END] is near'],
  ['<mm:think>Not for me</mm:think>Hello', 'Hello'],
  ['A greeting.\n</thinking>\n\nHello', 'Hello'],
  ['They said "hi"</think>\nHello', 'Hello'],
  ['I should stay quiet, as nobody here has asked me </think> NO_REPLY', 'NO_REPLY'],
  ['<thought id="1">An element</thought>\nin XML'],
  ['End it with </think>\nand go on.'],
  ['The tag `</think>` ends it.'],
  ['</think> is a tag.'],
  ['Like so:\n```\nhm\n</think>\n```'],
  ['Like so:\n<think>\nhm\n</think>\nanswer'],
])('%j is answered as %j', async (text, expected = text) => {
  for (const pieces of [text, [...text]]) {
    const { home } = await withModel([{ text: pieces }]);
    expect(shown((await answer(home)).events)).toBe(expected);
  }
});

test.each([
  [400, '{"error":"The cause"}'],
  [400, '{"object":"error","message":"The cause"}'],
  [422, '{"detail":[{"loc":["body","x"],"msg":"The cause"}]}'],
  [400, '[{"error":{"message":"The cause"}}]'],
  [400, '{"error":"Bad Request","message":"The cause"}'],
  [
    400,
    '{"error":{"message":"Provider returned error","metadata":{"raw":"{\\"error\\":{\\"message\\":\\"The cause\\"}}"}}}',
  ],
  [400, '<html><head><title>The cause</title></head></html>'],
  [400, 'The cause'],
  [400, '{"why":"The cause"}'],
  [200, '{"base_resp":{"status_msg":"The cause"}}'],
  [200, 'data: {"error":"The cause"}\n\n'],
])('the cause is found in %i %s', async (status, body) => {
  const { home } = await withModel([{ raw: (response) => response.writeHead(status).end(body) }, 'Fine.']);
  const { error, notes } = await answer(home);
  expect(error ?? notes[0]).toContain('The cause');
});

test.each([
  ['no headers', { raw() {} }],
  ['headers alone', { raw: (response) => response.flushHeaders() }],
  ['keep-alives', forever(': ping\n\n', 20)],
  ['empty pieces', forever(chunk({ content: '' }), 20)],
])('a provider that sends %s is tried again', async (_, stall) => {
  const answered = await answer(homeOf('XAI', await serve([stall, 'Fine.']), QUICK));
  expect(answered.text).toBe('Fine.');
  expect(answered.notes[0]).toContain('sent nothing for 0.3 s');
});

test.each([
  [forever(chunk({ reasoning_content: 'Hm. '.repeat(20_000) }), 1), {}, 'wrote 1,000,000 characters'],
  [forever(chunk({ reasoning_content: 'Hm. ' }), 10), QUICK, 'reasoned for 3 s'],
])('endless reasoning is stopped', async (endless, env, cause) => {
  expect((await answer((await withModel([endless], env)).home)).error).toContain(cause);
});

test.each(['XAI', 'OLLAMA'])('a line from %s that never ends is given up', async (name) => {
  const provider = await serve([forever('x'.repeat(1024 * 1024), 1), 'Fine.']);
  const answered = await answer(homeOf(name, provider));
  expect(answered).toMatchObject({ text: 'Fine.', notes: [expect.stringContaining('32 MiB came with no text')] });
});

test.each([
  ['OLLAMA', 1],
  ['XAI', 2],
])('when it is silent for ten minutes, %s gets %i requests', async (name, count) => {
  const { opened, open } = gate();
  const provider = await serve((_, index) => (index > 0 ? 'Fine.' : opened.then(() => 'Fine.')));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], shouldAdvanceTime: true });
  const [began, uptime] = [Date.now(), process.uptime()];
  const clock = vi.spyOn(process, 'uptime').mockImplementation(() => uptime + (Date.now() - began) / 1000);
  onTestFinished(() => {
    vi.useRealTimers();
    clock.mockRestore();
  });
  const answering = answer(homeOf(name, provider));
  await expect.poll(() => provider.requests.length).toBe(1);
  vi.advanceTimersByTime(600_000);
  open();
  expect((await answering).text).toBe('Fine.');
  expect(provider.requests).toHaveLength(count);
});
