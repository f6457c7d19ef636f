// A Telegram bot that Arka answers. It needs only Node, and no public address.
//
//   TELEGRAM_TOKEN=… TELEGRAM_CHATS=987654321 WEBHOOK_TOKEN=… node telegram-bridge.mjs
//
// TELEGRAM_CHATS lists the chats that may talk to the agent. The id of any other that writes is printed.
import { setTimeout as sleep } from 'node:timers/promises';

const {
  TELEGRAM_TOKEN,
  TELEGRAM_CHATS = '',
  TELEGRAM_API = 'https://api.telegram.org',
  WEBHOOK_TOKEN,
  WEBHOOK_URL = 'http://127.0.0.1:8767/v1/inbox',
} = process.env;
const LONGEST_MESSAGE = /[\s\S]{1,2000}/gu;

function quit(reason) {
  console.error(reason);
  process.exit(1);
}

/** Tries until the server has dealt with the request. `name` stands for the URL, which may hold a token. */
async function post(name, url, body, headers) {
  for (;;) {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (response?.status === 401) quit(`${name} refused the token.`);
    if (answer && response.status !== 429 && response.status < 500) return answer;
    console.error(`${name} is ${response ? 'busy' : 'not answering'}; trying again.`);
    await sleep(1000 * (Number(response?.headers.get('retry-after')) || 1));
  }
}

const telegram = (method, body) => post('Telegram', `${TELEGRAM_API}/bot${TELEGRAM_TOKEN}/${method}`, body);

async function relay({ chat, text, message_id }) {
  if (!TELEGRAM_CHATS.split(/[\s,]+/).includes(String(chat.id))) return console.error(`Ignored chat ${chat.id}.`);
  // With message_id, asking again after a lost connection makes no second turn.
  const message = { source: 'telegram', chat_id: chat.id, message_id, text };
  const reply = await post('Arka', WEBHOOK_URL, message, { authorization: `Bearer ${WEBHOOK_TOKEN}` });
  if (!reply.ok) return console.error(`No reply for chat ${chat.id}: ${reply.error}`);
  // A silent reply has an empty output, so nothing is sent.
  for (const piece of reply.output.match(LONGEST_MESSAGE) ?? []) {
    const sent = await telegram('sendMessage', { chat_id: chat.id, text: piece });
    if (!sent.ok) console.error(`Not sent to chat ${chat.id}: ${sent.description}`);
  }
}

if (!TELEGRAM_TOKEN || !WEBHOOK_TOKEN) quit('Set TELEGRAM_TOKEN and WEBHOOK_TOKEN.');

for (let offset = 0; ; ) {
  const updates = await telegram('getUpdates', { offset, timeout: 50, allowed_updates: ['message'] });
  if (!updates.ok) quit(`Telegram: ${updates.description}`);
  for (const { update_id, message } of updates.result) {
    if (message?.text) await relay(message);
    offset = update_id + 1;
  }
}
