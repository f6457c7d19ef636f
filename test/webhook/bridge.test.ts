import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { serve, texts, webhookHome } from './server.ts';

test('the example bridge relays allowed chats, and sends nothing for a silent reply', async () => {
  const home = webhookHome({ AGENT_COMMAND: 'tail -n 1' });
  const { url } = await serve(home);
  const updates = [
    [42, 'NO_REPLY'],
    [666, 'let me in'],
    [42, 'hello'],
  ].map(([id, text], index) => ({ update_id: index + 1, message: { message_id: index, chat: { id }, text } }));
  const sent = [];
  const telegram = createServer(async (request, response) => {
    const body = await json(request);
    if (request.url === '/botbot-token/sendMessage') sent.push(body);
    // A long poll with nothing new stays open.
    else if (body.offset > updates.length) return;
    response.end(JSON.stringify({ ok: true, result: updates }));
  });
  await once(telegram.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => telegram.close().closeAllConnections());

  const TELEGRAM_API = `http://127.0.0.1:${telegram.address().port}`;
  const bridge = home.start([], {
    program: resolve('examples/telegram-bridge.mjs'),
    env: { TELEGRAM_API, TELEGRAM_TOKEN: 'bot-token', TELEGRAM_CHATS: '42', WEBHOOK_URL: url },
  });
  await expect.poll(() => sent).toEqual([{ chat_id: 42, text: 'hello' }]);
  expect(await texts(home, 'telegram', '42')).toEqual(['NO_REPLY', 'NO_REPLY', 'hello', 'hello']);
  expect(bridge.output.stderr).toContain('Ignored chat 666.');
});
