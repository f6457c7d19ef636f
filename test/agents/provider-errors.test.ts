import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { accountOf } from '../../src/agents/engines/model/account.ts';
import { contextWindow, rememberWindow } from '../../src/agents/engines/model/context-window.ts';
import { providerNamed, variableOf } from '../../src/agents/engines/model/providers.ts';
import { runModel } from '../../src/agents/engines/model/run-model.ts';
import { makeHome } from '../helpers/home.ts';
import { PROVIDER_KEY } from '../helpers/provider.ts';
import { serve } from './setup.ts';

const WINDOW = 1_000_000;

/** The first thing that the person is told. */
const TOLD = {
  key: /refused the key.* Change \w+\.$/,
  forbidden: /answered 403: .* Check \w+_API_KEY\.$/,
  credit: /has no credit left/,
  rate: /is limiting requests.* Trying again in/,
  passing: /(answered \d+|broke off its answer).* Trying again in/,
  model: /has no model m\b/,
  tools: /cannot use tools/,
  long: /^The context was full/,
  filter: /with its content filter$/,
  final: /answered \d+: (?!.*(Trying|Check))/,
  reasoning: /answered \d+: (?!.*(Trying|Check))/,
};

const entries = readFileSync('test/agents/provider-errors.txt', 'utf8').trim().split('\n\n').slice(1);

test.each(entries.map((entry) => entry.split('\n')))('%s, as in %s', async (heading, _, body) => {
  const [slug, status, meaning, stated] = heading.split(' ');
  const events = `data: ${body.replace('} {', '}\n\ndata: {')}\n\n`;
  const server = await serve([
    { raw: (response) => (status === 'stream' ? response.end(events) : response.writeHead(+status).end(body)) },
  ]);
  const provider = providerNamed(slug);
  const home = makeHome({ [slug === 'huggingface' ? 'HF_TOKEN' : variableOf(provider, 'API_KEY')]: PROVIDER_KEY });
  const { settings } = home.context();
  // Not through a variable, which would turn OpenAI's own protocol into chat completions.
  const account = { ...accountOf(settings, provider), base: { value: server.url, variable: 'BASE' } };
  const candidate = { account, model: { value: 'm', variable: 'MODEL' } };
  rememberWindow(candidate, WINDOW);

  const stop = new AbortController();
  const call = { report() {}, refused: vi.fn() };
  const request = {
    history: [{ role: 'user', text: 'word '.repeat(2000) }],
    message: 'hello',
    cwd: home.root,
    tools: { allow: [] },
    signal: stop.signal,
    emit: ({ type, text }) => type === 'note' && stop.abort(text),
    meter: { record: (_, work) => work(call) },
  };
  const failure = await runModel(settings, { candidates: [candidate] }, request).catch((error) => error);
  const told = stop.signal.reason ?? failure.message;

  expect(told).toMatch(TOLD[meaning]);
  if (meaning === 'rate') expect(told).toContain(`Trying again in ${stated ?? 0.5} s`);
  if (meaning === 'long') expect(await contextWindow(settings, candidate)).toBe(Number(stated ?? WINDOW));
  expect(server.requests).toHaveLength(meaning === 'reasoning' ? 2 : 1);
  const mayBeBilled = /stream|200/.test(status) && /passing|filter/.test(meaning);
  expect(call.refused.mock.calls.length === 0).toBe(mayBeBilled);
});
