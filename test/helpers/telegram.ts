import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { serve } from '../webhook/server.ts';
import type { Home } from './home.ts';

export const BOT = { id: 7, username: 'shop_bot' };
export const direct = (id: number, text: string) => ({
  chat: { id, type: 'private' },
  from: { first_name: 'Cook' },
  text,
});

/**
 * Stands in for Telegram, with these messages and any that are written later.
 * `refusals` answer the next sends, where null lets one pass.
 */
export async function startTelegram(messages: object[]) {
  const refusals = [];
  let updates = [];
  let written = 0;
  let answerPoll = () => {};
  const write = (message: object) => {
    updates.push({ update_id: ++written, message: { message_id: written, ...message } });
    answerPoll();
  };
  messages.forEach(write);
  const sent = [];
  const telegram = createServer(async (request, response) => {
    const body = await json(request);
    const answer = (result: object) => response.end(JSON.stringify({ ok: true, result }));
    const refusal = body.text && refusals.shift();
    if (!request.url.startsWith('/botbot-token/')) response.writeHead(request.url.includes(':') ? 401 : 404).end('{}');
    else if (request.url === '/botbot-token/getMe') answer(BOT);
    else if (refusal) response.writeHead(refusal.error_code).end(JSON.stringify(refusal));
    else if (body.chat_id === 403) response.writeHead(403).end('{"ok":false,"description":"bot was blocked"}');
    else if (body.text?.length > 4096 || body.text?.isWellFormed() === false) response.writeHead(400).end('{}');
    else if (request.url === '/botbot-token/sendMessage') answer({ message_id: sent.push(body) });
    else {
      // Updates below the offset are forgotten, and a long poll with nothing new stays open.
      updates = updates.filter(({ update_id }) => update_id >= body.offset);
      answerPoll = () => {
        if (updates.length > 0 && !response.writableEnded) answer(updates);
      };
      answerPoll();
    }
  });
  await once(telegram.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => telegram.close().closeAllConnections());
  const TELEGRAM_API = `http://127.0.0.1:${telegram.address().port}`;
  return {
    sent,
    write,
    refusals,
    unconfirmed: () => updates.length,
    env: { TELEGRAM_API, TELEGRAM_TOKEN: 'bot-token' },
  };
}

/** Runs the example bridge between the webhook and that stand-in. */
export async function bridgeFor(home: Home, messages: object[], TELEGRAM_CHATS: string) {
  const { url } = await serve(home);
  const telegram = await startTelegram(messages);
  const env = { ...telegram.env, TELEGRAM_CHATS, WEBHOOK_URL: url };
  const start = (more = {}) =>
    home.start([], { program: resolve('examples/telegram-bridge.mjs'), env: { ...env, ...more } });
  return { ...telegram, start, ...start() };
}
