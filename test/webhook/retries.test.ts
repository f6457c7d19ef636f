import { execFileSync } from 'node:child_process';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { namesIn } from '../../src/base/files/files.ts';
import { readReceipt, receiptsFolder, sweepReceipts, writeReceipt } from '../../src/webhook/inbox/receipts.ts';
import { ECHO, engineCalls, serve, TOKEN, texts, webhookHome } from './server.ts';

const FAILS_UNTIL_MENDED = `[ -e "$HOME/mended" ] || exit 1; ${ECHO}`;

test.each([{}, { MESSAGE_SESSIONS: '0' }])('one message_id at once and after a restart, with %o', async (env) => {
  const home = webhookHome();
  const message = { text: 'hi', message_id: 7 };
  const first = await serve(home, env);
  const replies = await Promise.all([first.post(message), first.post(message)]);
  first.child.kill('SIGKILL');
  await first.done;
  const { post, log } = await serve(home, env);
  const headers = { authorization: `Bearer ${TOKEN}`, 'idempotency-key': '7' };
  replies.push(await post({ text: 'hi' }, { headers }));

  expect(replies.map(({ body }) => body.output)).toEqual(['re: hi', 're: hi', 're: hi']);
  expect(engineCalls(home)).toBe(1);
  expect(await texts(home, 'webhook', 'default')).toEqual(env.MESSAGE_SESSIONS ? [] : ['hi', 're: hi']);
  const [again, ...earlier] = await log();
  expect(again).toMatchObject({ outcome: 'duplicate', replay_of: earlier.at(-1).id });
});

test('a message_id outlasts the turn cap, belongs to one chat, and to one text', async () => {
  const home = webhookHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  const { post } = await serve(home);
  for (const id of ['a', 'b', 'c']) await post({ text: id, message_id: id });
  expect((await post({ text: 'a', message_id: 'a' })).body).toMatchObject({ output: 're: a', duplicate: true });
  expect((await post({ text: 'edited', message_id: 'a' })).status).toBe(409);
  expect((await post({ text: 'z', message_id: 'a', chat_id: 'other' })).body.output).toBe('re: z');
  expect(await texts(home, 'webhook', 'default')).toEqual(['a', 're: a', 'b', 're: b', 'c', 're: c']);
});

test('after a failure, the same message_id runs again without a second user turn', async () => {
  const home = webhookHome({ AGENT_COMMAND: FAILS_UNTIL_MENDED });
  const { post, log } = await serve(home);
  expect((await post({ text: 'hi', message_id: 'm' })).body.ok).toBe(false);
  home.write('mended', '');
  expect((await post({ text: 'hi', message_id: 'm' })).body.output).toBe('re: hi');
  expect(await texts(home, 'webhook', 'default')).toEqual(['hi', 're: hi']);
  const [retry, failed] = await log();
  expect(retry).toMatchObject({ outcome: 'answered', replay_of: failed.id });
});

test.each(['running', 'stopped'])('a failed delivery is replayed once, with the server %s', async (state) => {
  const home = webhookHome({ AGENT_COMMAND: FAILS_UNTIL_MENDED });
  const { post, log, stop } = await serve(home);
  const text = `${'long '.repeat(100)}\n  end`;
  const id = (await post({ text })).body.delivery_id;
  if (state === 'stopped') await stop();
  expect((await home.run(['webhook', 'replay', id])).code).toBe(1);
  home.write('mended', '');
  const answered = await home.json('webhook', 'replay', id.slice(0, 6));
  expect(answered).toMatchObject({ outcome: 'answered', output: 're:   end' });
  expect((await home.json('webhook', 'replay', id)).outcome).toBe('duplicate');
  expect(await texts(home, 'webhook', 'default')).toEqual([text, 're:   end']);
  expect((await log()).map((line) => line.replay_of)).toEqual([id, id, id, undefined]);
  expect((await home.run(['webhook', 'replay', answered.id])).stderr).toContain('Only a failed one');
  expect((await home.run(['webhook', 'replay', 'nope'])).stderr).toContain('No delivery nope.');
});

test.each([{}, { MESSAGE_SESSIONS: '0' }])('`session delete` leaves no trace, with %o', async (env) => {
  const home = webhookHome(env);
  const { post, log } = await serve(home);
  await post({ source: 'SMS', chat_id: 'zebra', text: 'zebra crossing', message_id: 1 });
  await post({ source: 'sms', chat_id: 'kept', text: 'other', message_id: 1 });
  await home.arka('session', 'delete', 'sms', 'zebra');
  expect(() => execFileSync('grep', ['-ri', 'zebra', home.root])).toThrow(expect.objectContaining({ status: 1 }));
  await post({ source: 'sms', chat_id: 'kept', text: 'other', message_id: 1 });
  expect((await log()).map((line) => line.outcome)).toEqual(['duplicate', 'answered']);
});

test('`session prune` leaves no trace of what it erases, and keeps newer receipts', async () => {
  const home = webhookHome();
  const { post } = await serve(home);
  await post({ text: 'zebra crossing', message_id: 1 });
  await home.arka('session', 'prune', '--older-than', '1h');
  expect(namesIn(receiptsFolder(home.cache), '.json')).toHaveLength(1);
  await home.arka('session', 'prune', '--older-than', '0.001s');
  expect(() => execFileSync('grep', ['-ri', 'zebra', home.config, home.cache])).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});

test('receipts are bounded by age, number and size, the oldest going first', async () => {
  const { cache } = webhookHome();
  const chat = { channel: 'a', chatId: 'b' };
  const ids = ['0', '1', '2', '3'];
  for (const id of ids) await writeReceipt(cache, chat, id, { reply: 'x'.repeat(100) });
  for (const [age, name] of namesIn(receiptsFolder(cache), '.json').sort().entries()) {
    utimesSync(join(receiptsFolder(cache), name), 0, Date.now() / 1000 - age * 1000);
  }
  const keptWith = async (limit) => {
    await sweepReceipts(cache, { receipts: 9, receiptBytes: 9999, receiptSeconds: 9999, ...limit });
    return ids.filter((id) => readReceipt(cache, chat, id));
  };
  expect(await keptWith({ receiptSeconds: 2500 })).toEqual(['0', '1', '2']);
  expect(await keptWith({ receipts: 2 })).toEqual(['0', '1']);
  expect(await keptWith({ receiptBytes: 150 })).toEqual(['0']);
});
