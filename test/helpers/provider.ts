/** A scripted chat-completions server on loopback that can also play Ollama. Scripts use it too, so no Vitest here. */
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export interface ProviderRequest {
  path: string;
  headers: IncomingHttpHeaders;
  model: string;
  messages: { role: string; content: string }[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The whole request, as it was sent. */
  body: string;
}

export interface Turn {
  /** An array is streamed piece by piece. */
  text?: string | string[];
  /** Fields to send before the text, such as `reasoning_content`. */
  delta?: object;
  calls?: [name: string, input: unknown][];
  /** Milliseconds between pieces. */
  pace?: number;
  /** The stream stays open after its text until this settles. */
  until?: Promise<unknown>;
  /** A finish reason. `cut` drops the connection, `none` just ends the stream, and `done` ends it with `[DONE]`. */
  finish?: 'length' | 'content_filter' | 'cut' | 'none' | 'done';
  /** In place of 100 tokens in and 20 out. */
  usage?: object;
  /** Writes the whole response itself. */
  raw?(response: ServerResponse): unknown;
  /** Answers with this HTTP error, and `text` as its message. */
  status?: number;
  headers?: Record<string, string>;
}

export type Reply = string | Turn;
/** A list is played in order, and its last reply repeats. */
export type Script = Reply[] | ((request: ProviderRequest, index: number) => Reply | Promise<Reply>);

export const PROVIDER_KEY = 'sk-test-0123456789abcdef';

/** Ollama's own protocol has one JSON value on each line. */
async function playOllama(turn: Turn, response: ServerResponse) {
  if (turn.status) return void response.writeHead(turn.status).end(JSON.stringify({ error: turn.text }));
  const send = (message: object, rest = {}) => response.write(`${JSON.stringify({ message, ...rest })}\n`);
  send(turn.delta ?? {});
  for (const content of [turn.text ?? []].flat()) send({ content });
  for (const [name, input] of turn.calls ?? []) send({ tool_calls: [{ function: { name, arguments: input } }] });
  await turn.until;
  send({}, { done: true, done_reason: turn.finish ?? 'stop', prompt_eval_count: 100, eval_count: 20 });
  response.end();
}

async function play(turn: Turn, response: ServerResponse) {
  if (turn.status) {
    response.writeHead(turn.status, { 'content-type': 'application/json', ...turn.headers });
    return void response.end(JSON.stringify({ error: { message: turn.text ?? 'scripted failure' } }));
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta: object, finish_reason?: string, usage?: object) =>
    new Promise((sent) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`, sent),
    );
  await send({ role: 'assistant', ...turn.delta });
  for (const content of [turn.text ?? []].flat()) {
    await send({ content });
    if (turn.pace) await new Promise((resolve) => setTimeout(resolve, turn.pace));
  }
  for (const [index, [name, input]] of (turn.calls ?? []).entries()) {
    const call = { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) };
    await send({ tool_calls: [{ index, id: `call_${index}`, type: 'function', function: call }] });
  }
  await turn.until;
  if (turn.finish === 'cut') return void response.destroy();
  if (turn.finish === 'none') return void response.end();
  const usage = turn.usage ?? { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
  if (turn.finish !== 'done') await send({}, turn.finish ?? (turn.calls ? 'tool_calls' : 'stop'), usage);
  response.end('data: [DONE]\n\n');
}

/** `models` is what it lists under /api/tags and /v1/models: names, or whole entries. */
export async function startProvider(script: Script, models: (string | object)[] = ['test-model']) {
  const requests: ProviderRequest[] = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method === 'GET') {
      const entries = models.map((model) => (typeof model === 'string' ? { name: model, id: model } : model));
      return void response.end(JSON.stringify(incoming.url === '/api/tags' ? { models: entries } : { data: entries }));
    }
    if (incoming.url === '/api/show') return void response.end('{}');
    let text = '';
    for await (const piece of incoming.setEncoding('utf8')) text += piece;
    const { model, messages, tools = [] } = JSON.parse(text);
    const names = tools.map((tool: { function?: { name: string } }) => tool.function?.name);
    const request = { path: incoming.url ?? '', headers: incoming.headers, model, messages, tools: names, body: text };
    const index = requests.push(request) - 1;
    const reply = Array.isArray(script) ? (script[index] ?? script.at(-1) ?? '') : await script(request, index);
    const turn: Turn = typeof reply === 'string' ? { text: reply } : reply;
    if (turn.raw) await turn.raw(response);
    else await (incoming.url === '/api/chat' ? playOllama : play)(turn, response);
  });
  await new Promise<void>((listening) => server.listen(0, '127.0.0.1', listening));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `http://${host}/v1`;
  return {
    host,
    url,
    requests,
    /** Makes Arka use this server, as `openai/test-model`. */
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: PROVIDER_KEY, OPENAI_MODELS: 'test-model' },
    /** What the tools have returned to the model so far. */
    toolOutputs: () =>
      (requests.at(-1)?.messages ?? []).filter(({ role }) => role === 'tool').map(({ content }) => content),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;
