import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordDelivery } from '../../src/webhook/record-delivery.ts';
import { WEBHOOK_LIMITS } from '../../src/webhook/webhook.ts';
import { deliveryLogPaths, readDeliveries } from '../../src/webhook/webhook-log.ts';
import { untilFile } from '../helpers/home.ts';
import { ECHO, engineCalls, serve, TOKEN, texts, webhookHome } from './server.ts';

const HELD = `${ECHO}; ${untilFile('go')}`;
const times = (count: number) => Array.from({ length: count }, (_, index) => index);

test('16 clients posting 160 messages to one chat keep all 320 turns, in order', async () => {
  const home = webhookHome({ MESSAGE_SESSION_MAX_TURNS: '1000' });
  const { post } = await serve(home);
  const client = async (name: number) => {
    for (const n of times(10)) expect((await post({ text: `${name}-${n}` })).body.output).toBe(`re: ${name}-${n}`);
  };
  await Promise.all(times(16).map(client));
  const stored = await texts(home, 'webhook', 'default');
  const asked = stored.filter((_, index) => index % 2 === 0);
  expect(stored).toEqual(asked.flatMap((text) => [text, `re: ${text}`]));
  for (const name of times(16)) {
    expect(asked.filter((text) => text.startsWith(`${name}-`))).toEqual(times(10).map((n) => `${name}-${n}`));
  }
});

test('chats go side by side, and a full queue answers 429', async () => {
  const home = webhookHome({
    AGENT_COMMAND: HELD,
    WEBHOOK_MAX_PARALLEL: '2',
    WEBHOOK_MAX_CHAT_QUEUE: '2',
    WEBHOOK_MAX_QUEUE: '4',
  });
  const { post } = await serve(home);
  const oneChat = times(3).map(() => post({ text: 'hi', chat_id: 'a' }));
  const refused = await Promise.race(oneChat);
  expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '5']);
  const others = times(3).map((chat_id) => post({ text: 'hi', chat_id }));
  expect((await Promise.race(others)).status).toBe(429);
  await expect.poll(() => engineCalls(home)).toBe(2);
  home.write('go', '');
  const statuses = (await Promise.all([...oneChat, ...others])).map(({ status }) => status);
  expect(statuses.sort()).toEqual([200, 200, 200, 200, 429, 429]);
  expect((await post({ text: 'hi', chat_id: 'a' })).status).toBe(200);
});

test('a client that hangs up loses neither its turn nor the reply', async () => {
  const home = webhookHome({ AGENT_COMMAND: HELD });
  const { post } = await serve(home);
  const hangUp = new AbortController();
  const lost = post({ text: 'hi', message_id: 1 }, { signal: hangUp.signal });
  await expect.poll(() => engineCalls(home)).toBe(1);
  hangUp.abort();
  await expect(lost).rejects.toThrow();
  home.write('go', '');
  await expect.poll(() => texts(home, 'webhook', 'default')).toEqual(['hi', 're: hi']);
  expect((await post({ text: 'hi', message_id: 1 })).body).toMatchObject({ output: 're: hi', duplicate: true });
});

test('a chat that another process holds for too long times out, and can be replayed', async () => {
  const home = webhookHome({ AGENT_COMMAND: HELD });
  const { post } = await serve(home, { WEBHOOK_TIMEOUT: '0.2' });
  const ask = home.start(['ask', 'first']);
  await expect.poll(() => engineCalls(home)).toBe(1);
  const { body } = await post({ source: 'cli', text: 'second' });
  expect(body.exit_code).toBe(124);
  home.write('go', '');
  await ask.done;
  await expect.poll(async () => (await home.run(['webhook', 'replay', body.delivery_id])).code).toBe(0);
  expect(await texts(home, 'cli', 'default')).toEqual(['first', 're: first', 'second', 're: second']);
});

test('an unauthorised flood takes a few lines, and no token is logged', async () => {
  const home = webhookHome();
  const { post, log, stop } = await serve(home);
  await post({ text: `my token is ${TOKEN}` });
  await post({ text: 'hi' }, { path: `/${TOKEN}` });
  for (const _ of times(200)) await post({ text: 'spam' }, { path: `/v1/inbox?token=${TOKEN}`, headers: {} });
  await stop();
  const lines = await log();
  expect(lines).toHaveLength(13);
  expect(lines[0]).toMatchObject({ outcome: 'unauthorised', count: 190 });
  expect(lines.at(-1)).toMatchObject({ outcome: 'answered', text: 'my token is [hidden]' });
  expect(JSON.stringify(lines)).not.toMatch(new RegExp(`${TOKEN}|spam`));
});

test('the log is bounded, and unauthorised lines push out only each other', async () => {
  const context = webhookHome().context();
  const record = (id, outcome, text?) => recordDelivery(context, { id: String(id), outcome, status: 200, ms: 1, text });
  await record('real', 'answered');
  for (const id of times(100)) await record(id, 'unauthorised');
  expect(readDeliveries(context, 80).at(-1).id).toBe('real');

  for (const id of times(60)) await record(id, 'failed', 'x'.repeat(100_000));
  expect(statSync(deliveryLogPaths(context)[0]).size).toBeLessThanOrEqual(WEBHOOK_LIMITS.logBytes);
  expect(readDeliveries(context, 11).map(({ id }) => id)).toEqual(times(11).map((n) => String(59 - n)));
});
