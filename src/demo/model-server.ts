import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Env } from '../base/settings/paths.ts';
import { sleep } from '../base/wait.ts';
import { type Message, ScriptedModel } from './scripted-model.ts';

export const MODEL = 'lmstudio/scripted-demo';

/** Made-up dollars for a million tokens, so that there are costs to show. */
export const PRICE = { input: 3, output: 15 };

const THINK_MS = 700;
const WORD_MS = 55;
const CHARS_PER_TOKEN = 4;
const REFUSAL = 'the model is not loaded yet (a scripted failure: replay it)';

export function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARS_PER_TOKEN);
}

async function answer(model: ScriptedModel, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = (await json(request)) as { messages: Message[]; tools?: { function: { name: string } }[] };
  const turn = model.next(body.messages, body.tools?.map((tool) => tool.function.name) ?? []);
  await sleep(THINK_MS);
  if (turn.failure === 'refused') {
    response.writeHead(400, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: { message: REFUSAL } }));
    return;
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  const send = (delta: object, finish_reason?: string, usage?: object): boolean =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }], usage })}\n\n`);
  const words = turn.text?.match(/\S+\s*/g) ?? [];
  for (const content of turn.failure ? words.slice(0, -10) : words) {
    if (response.destroyed) return;
    send({ content });
    await sleep(WORD_MS);
  }
  if (turn.call) {
    const call = { name: turn.call[0], arguments: JSON.stringify(turn.call[1]) };
    send({ tool_calls: [{ index: 0, id: randomUUID(), type: 'function', function: call }] });
  }
  const usage = { prompt_tokens: tokensIn(body), completion_tokens: tokensIn(turn) };
  const finished = turn.call ? 'tool_calls' : 'stop';
  send({}, turn.failure ? 'length' : finished, usage);
  response.end('data: [DONE]\n\n');
}

/** Serves the scripted model as chat completions on loopback, and gives the variables that make it the only engine. */
export async function serveModel(): Promise<Env> {
  const model = new ScriptedModel();
  // Other users of the machine can reach the port, but cannot know the path.
  const base = `/${randomUUID()}/v1`;
  const server = createServer((request, response) => {
    if (request.url !== `${base}/chat/completions`) response.writeHead(404).end();
    else answer(model, request, response).catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    LLM_FALLBACK: MODEL,
    MODEL_PRICES: `${MODEL}=${PRICE.input}/${PRICE.output}`,
    LMSTUDIO_API_BASE: `http://127.0.0.1:${(server.address() as AddressInfo).port}${base}`,
  };
}
