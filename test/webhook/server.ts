import { expect } from 'vitest';
import { concernsOf } from '../../src/app/overview/concerns.ts';
import { OverviewReader } from '../../src/app/overview/overview-reader.ts';
import { type Home, makeHome } from '../helpers/home.ts';

export const TOKEN = 'test-token-0123456789';

/** For messages that are delivered without a server. */
export const BRIDGE = { isConnected: () => true, afterResponse: (then) => then(true) };

/** An engine that notes each call, and answers with the last line of its prompt. */
export const ECHO = 'tee "$HOME/prompt" | tail -n 1 | sed "s/^/re: /"; echo x >> "$HOME/calls"';

export const engineCalls = (home: Home) => (home.has('calls') ? home.read('calls').length / 2 : 0);

export const texts = async (home: Home, channel: string, chatId: string) =>
  (await home.turns(channel, chatId)).map((turn) => turn.text);

/** What Needs you lists. */
export const concernTexts = (home: Home) =>
  concernsOf(new OverviewReader(home.context()).overview, Date.now() / 1000, 0).map(({ text }) => text);

export function fillOutbox(home: Home, count = 1000) {
  const waiting = { channel: 'fax', chat_id: '2', text: 'x', ts: Date.now() / 1000, attempt: 0 };
  for (let place = 0; place < count; place++) {
    home.write(`${home.sessions}/.outbox/waiting/${place}.${place}.json`, { ...waiting, id: String(place) });
  }
}

/** One command answers guests and the person, unless WEBHOOK_COMMAND is given too. */
export function webhookHome(env: Record<string, string> = {}) {
  const AGENT_COMMAND = env.AGENT_COMMAND ?? ECHO;
  const server = { WEBHOOK_ENABLED: '1', WEBHOOK_TOKEN: TOKEN, WEBHOOK_PORT: '0' };
  return makeHome({ ...server, AGENT_COMMAND, WEBHOOK_COMMAND: AGENT_COMMAND, ...env });
}

/** Starts the built server on a free port. */
export async function serve(home: Home, env: Record<string, string> = {}) {
  const server = home.start(['webhook', 'serve'], { env });
  await expect.poll(() => server.output.stdout + server.output.stderr).toMatch(/listening on/);
  const url = /http\S+/.exec(server.output.stdout)[0];
  return {
    ...server,
    url,
    async post(body: unknown, { path = '/v1/inbox', ...init }: RequestInit & { path?: string } = {}) {
      const response = await fetch(new URL(path, url), {
        method: 'POST',
        headers: { authorization: `Bearer ${TOKEN}` },
        body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
        ...init,
      });
      return { status: response.status, headers: response.headers, body: await response.json() };
    },
    async fetchOutbox(source: string, wait = 0) {
      const response = await fetch(new URL(`outbox?source=${source}&wait=${wait}`, url), {
        headers: { 'x-arka-token': TOKEN },
      });
      return (await response.json()).messages;
    },
    log: (...args: string[]) => home.json('webhook', 'log', '--all', ...args),
    stop() {
      server.child.kill('SIGTERM');
      return server.done;
    },
  };
}
