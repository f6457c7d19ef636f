import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { deleteSession } from '../../src/app/delete-session.ts';
import { acknowledgeOutgoing, offerOutgoing } from '../../src/chats/outbox/hand-over.ts';
import { readOutbox } from '../../src/chats/outbox/outbox-store.ts';
import { sendAsPerson, sendOnce } from '../../src/chats/outbox/send-turn.ts';
import { outgoingStates } from '../../src/chats/outbox/turn-states.ts';
import type { Home } from '../helpers/home.ts';
import { concernTexts, fillOutbox, serve, TOKEN, texts, webhookHome } from './server.ts';

const SMS = { channel: 'sms', chatId: '1' };
const later = (home: Home, seconds: number) => ({ ...home.context(), now: () => Date.now() / 1000 + seconds });
const statesOf = async (home: Home, context = home.context()) =>
  (await home.turns('sms', '1')).map(outgoingStates(context, SMS));

test("`session send` wakes its channel's bridge, and what is acknowledged never comes again", async () => {
  const home = webhookHome();
  const first = await serve(home);
  const waiting = first.fetchOutbox('SMS', 25);
  const other = first.fetchOutbox('slack', 25);
  await expect.poll(async () => (await home.json('webhook', 'outbox')).bridges).toHaveLength(2);
  const { id } = await home.json('session', 'send', 'sms', '1', `Ready, ${TOKEN}`);
  expect(await waiting).toEqual([
    { id, source: 'sms', chat_id: '1', text: 'Ready, [hidden]', ts: expect.any(Number), attempt: 1 },
  ]);
  expect(await home.turns('sms', '1')).toMatchObject([{ role: 'assistant', author: 'person' }]);
  expect(await statesOf(home)).toEqual(['queued']);
  for (const error of [undefined, undefined, 'too late']) {
    expect((await first.post({ ids: [id, 'unknown'], error }, { path: '/v1/outbox/ack' })).body).toEqual({ ok: true });
  }
  expect((await first.stop()).code).toBe(0);
  expect(await other).toEqual([]);
  expect(await offerOutgoing(later(home, 120), 'sms')).toEqual([]);
  expect(await home.arka('session', 'resume', 'sms', '1')).toMatch(/\(sent\) .*Ready/);
});

test('a bridge that hung up while waiting takes nothing', async () => {
  const home = webhookHome();
  const { post, fetchOutbox } = await serve(home);
  const hangUp = new AbortController();
  const gone = post(undefined, { method: 'GET', path: '/v1/outbox?source=sms&wait=25', signal: hangUp.signal });
  await expect.poll(async () => (await home.json('webhook', 'outbox')).bridges).toHaveLength(1);
  hangUp.abort();
  await expect(gone).rejects.toThrow();
  await home.arka('session', 'send', 'sms', '1', 'hi');
  expect(await fetchOutbox('sms')).toMatchObject([{ attempt: 1 }]);
});

test('the endpoints need the token, and name what is wrong', async () => {
  const { post } = await serve(webhookHome());
  const get = (path: string, more = {}) => post(undefined, { method: 'GET', path, ...more });
  const ack = (body: object, more = {}) => post(body, { path: '/v1/outbox/ack', ...more });
  const replies = await Promise.all([
    get('/v1/outbox?source=sms', { headers: {} }),
    ack({ ids: [] }, { headers: {} }),
    get('/v1/outbox'),
    get('/v1/outbox?source=sms&wait=soon'),
    ack({ ids: 'a' }),
  ]);
  expect(replies.map(({ status, body }) => `${status} ${body.error.split(' ')[0]}`)).toEqual([
    '401 unauthorized',
    '401 unauthorized',
    '400 source',
    '400 wait',
    '400 ids',
  ]);
});

test('without an acknowledgement a message comes again, ahead of its chat, five times', async () => {
  const home = webhookHome();
  const offered = async (seconds: number) =>
    (await offerOutgoing(later(home, seconds), 'sms')).map(({ text, attempt }) => `${text} ${attempt}`);
  await sendAsPerson(home.context(), SMS, 'a');
  expect(await offered(0)).toEqual(['a 1']);
  await sendAsPerson(home.context(), SMS, 'b');
  const elsewhere = await sendAsPerson(home.context(), { ...SMS, chatId: '2' }, 'c');
  expect(await offered(30)).toEqual(['c 1']);
  await acknowledgeOutgoing(home.context(), [elsewhere]);
  for (const round of [1, 2, 3, 4]) expect(await offered(round * 61)).toEqual([`a ${round + 1}`, `b ${round}`]);
  expect(await offered(5 * 61)).toEqual(['b 5']);
  expect(await statesOf(home, later(home, 5 * 61))).toEqual(['failed', 'queued']);
});

test('what failed or is a day old waits for the person, to send again or drop', async () => {
  const home = webhookHome();
  const old = await sendAsPerson(later(home, -86_401), SMS, 'old');
  const refused = await sendAsPerson(home.context(), SMS, 'refused');
  const { post, fetchOutbox } = await serve(home);
  expect(await fetchOutbox('sms')).toMatchObject([{ id: refused }]);
  await post({ ids: [refused], error: 'bot was blocked' }, { path: '/v1/outbox/ack' });
  expect(concernTexts(home)).toEqual([
    'Not sent to sms:1: bot was blocked',
    'Not sent to sms:1: no bridge fetched it in a day',
  ]);
  await home.arka('webhook', 'drop', old.slice(0, 8));
  await home.arka('webhook', 'resend', refused);
  expect((await home.run(['webhook', 'resend', refused])).stderr).toContain('still queued');
  expect(await statesOf(home)).toEqual(['dropped', 'queued']);
  expect(await fetchOutbox('sms')).toMatchObject([{ id: refused, attempt: 1 }]);
  expect(concernTexts(home)).toEqual([]);
});

test('a key is stored and queued once, and silence is never sent', async () => {
  const home = webhookHome();
  const send = (key: string, text: string) => sendOnce(home.context(), SMS, key, { text });
  const [id] = await Promise.all([send('morning', 'news'), send('morning', 'news'), send('monitor', 'NO_REPLY')]);
  expect(readOutbox(home.context()).messages).toMatchObject([{ id }]);
  await acknowledgeOutgoing(home.context(), [id]);
  await Promise.all([send('morning', 'news'), send('monitor', 'NO_REPLY')]);
  expect(readOutbox(home.context()).messages).toEqual([]);
  expect((await texts(home, 'sms', '1')).sort()).toEqual(['NO_REPLY', 'news']);
  expect((await home.run(['session', 'send', 'sms', '1', '[silent]'])).stderr).toContain('never sent');
});

test('a full outbox needs the person, refuses, and stores nothing', async () => {
  const home = webhookHome();
  fillOutbox(home, 900);
  expect(concernTexts(home)).toEqual(['The outbox is nearly full']);
  fillOutbox(home);
  expect(concernTexts(home)).toEqual(['The outbox is full']);
  expect(await home.run(['session', 'send', 'sms', '1', 'hi'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the outbox is full'),
  });
  expect(await texts(home, 'sms', '1')).toEqual([]);
});

test("a run's result stays private until it is sent, by --send or by the person", async () => {
  const home = webhookHome({ AGENT_COMMAND: 'tail -n 1 | tr a-z A-Z', WEBHOOK_COMMAND: 'cat' });
  const attached = ['--session-channel', 'sms', '--session-chat-id', '1'];
  const { post, fetchOutbox } = await serve(home);
  const prompt = async () => (await post({ source: 'sms', chat_id: '1', text: 'well?' })).body.output;
  await home.spawn('margins', ...attached);
  await expect.poll(() => texts(home, 'sms', '1')).toEqual(['MARGINS']);
  await home.spawn('prices', ...attached, '--send');
  const [sent] = await fetchOutbox('sms', 25);
  expect(sent.text).toBe('PRICES');
  await post({ ids: [sent.id] }, { path: '/v1/outbox/ack' });
  expect(await prompt()).toMatch(/^(?!.*MARGINS).*PRICES/s);

  const send = ['session', 'send', 'sms', '1', '--turn', (await home.turns('sms', '1'))[0].turn_id];
  await home.arka(...send);
  expect((await home.run(send)).stderr).toContain('already queued');
  expect(await fetchOutbox('sms')).toMatchObject([{ text: 'MARGINS' }]);
  expect(await prompt()).toContain('MARGINS');
  expect((await home.run(['subagent', 'spawn', 'x', '--send'])).stderr).toContain('no chat');
});

test('deleting a chat empties its part of the outbox and lifts its pause', async () => {
  const home = webhookHome();
  for (const chatId of ['zebra', 'kept']) await home.arka('session', 'send', 'sms', chatId, `to ${chatId}`);
  await home.arka('session', 'pause', 'sms', 'zebra');
  await home.arka('session', 'delete', 'sms', 'zebra');
  expect(() => execFileSync('grep', ['-ri', 'zebra', home.root])).toThrow(expect.objectContaining({ status: 1 }));
  expect(await offerOutgoing(home.context(), 'sms')).toMatchObject([{ text: 'to kept' }]);
});

test('a deletion that can be undone drops what waits, and keeps the pause', async () => {
  const home = webhookHome();
  await home.arka('session', 'send', 'sms', '1', 'hi');
  await home.arka('session', 'pause', 'sms', '1');
  await deleteSession(home.context(), SMS, { restorable: true });
  expect(await offerOutgoing(home.context(), 'sms')).toEqual([]);
  expect(concernTexts(home)).toEqual(['Paused: sms:1']);
});

test('a damaged message is named, and holds up no other', async () => {
  const home = webhookHome();
  home.write(`${home.sessions}/.outbox/waiting/1.abc.json`, '{"id":');
  utimesSync(`${home.sessions}/.outbox/waiting/1.abc.json`, 0, 0);
  await home.arka('session', 'send', 'sms', '1', 'hi');
  expect(await offerOutgoing(home.context(), 'sms')).toMatchObject([{ text: 'hi' }]);
  expect(concernTexts(home)).toEqual(['Damaged: 1.abc.json']);
  expect((await home.run(['doctor'])).stdout).toContain('1.abc.json is damaged');
});

test('Needs you says that a bridge is away once messages have waited two minutes for it', async () => {
  const home = webhookHome();
  await sendAsPerson(home.context(), { channel: 'slack', chatId: '1' }, 'just now');
  for (const ago of [130, 0]) await sendAsPerson(later(home, -ago), SMS, 'hello');
  expect(concernTexts(home)).toEqual(['No sms bridge is fetching: 2 messages queued']);
  await (await serve(home)).fetchOutbox('sms');
  await expect.poll(() => concernTexts(home)).toEqual([]);
});

test('`session send` does not take CHANNEL:CHAT_ID for a new channel', async () => {
  const home = webhookHome();
  expect((await home.run(['session', 'send', 'sms:1', 'Your', 'bike'])).stderr).toContain('"sms:1" is not a channel');
  expect((await home.json('webhook', 'outbox')).messages).toEqual([]);
  await home.arka('session', 'push', 'slack:team', '1', 'user', 'hi');
  expect(await home.json('session', 'send', 'slack:team', '1', 'hello')).toMatchObject({ state: 'queued' });
});

test("a whole channel's messages are sent again or dropped, except those that its bridge has", async () => {
  const home = webhookHome();
  fillOutbox(home, 2);
  const failed = await sendAsPerson(home.context(), SMS, 'failed');
  await sendAsPerson(home.context(), SMS, 'with the bridge');
  await offerOutgoing(home.context(), 'sms');
  await acknowledgeOutgoing(home.context(), [failed], 'no signal', 'not its end');
  expect(await home.arka('webhook', 'resend', '--channel', 'SMS')).toContain('Queued 1 message again.');
  expect(readOutbox(home.context()).messages).toContainEqual(expect.objectContaining({ text: 'failed', attempt: 0 }));
  expect(await home.arka('webhook', 'drop', '--channel', 'sms')).toContain('Dropped 1 message.');
  expect(await statesOf(home)).toEqual(['dropped', 'queued']);
  expect(readOutbox(home.context()).messages).toHaveLength(3);
  for (const words of [['drop'], ['resend', failed, '--channel', 'sms']]) {
    expect((await home.run(['webhook', ...words])).stderr).toContain('give either ID or --channel');
  }
});
