// A Telegram bot that Arka answers and sends through. It needs only Node, and no public address.
//
//   TELEGRAM_TOKEN=… TELEGRAM_CHATS=987654321 WEBHOOK_TOKEN=… node telegram-bridge.mjs
//
// TELEGRAM_CHATS lists the chats that it serves, or is * for all. The id of any other that writes is printed.
// A forum's topic is a chat of its own in Arka: CHAT/TOPIC.
import { setTimeout as sleep } from 'node:timers/promises';

const {
  TELEGRAM_TOKEN,
  TELEGRAM_CHATS = '',
  TELEGRAM_API = 'https://api.telegram.org',
  WEBHOOK_TOKEN,
  WEBHOOK_PORT = '8767',
  WEBHOOK_URL = `http://127.0.0.1:${WEBHOOK_PORT}/v1/inbox`,
} = process.env;
/** Telegram takes 4,096 UTF-16 units, and a character may need two. */
const LONGEST_MESSAGE = /[\s\S]{1,2000}/gu;
const LONGEST_PAUSE_SECONDS = 60;

const isServed = (id) => TELEGRAM_CHATS.split(/[\s,]+/).some((listed) => listed === '*' || listed === String(id));

function quit(reason) {
  console.error(reason);
  process.exit(1);
}

/** Tries until the server has dealt with the request. `name` stands for the URL, which may hold a token. */
async function call(name, url, body, headers) {
  const request = { method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json', ...headers } };
  for (;;) {
    const response = await fetch(url, { ...request, body: JSON.stringify(body) }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    if (response?.status === 401) quit(`${name} refused the token.`);
    const pause = Number(answer?.parameters?.retry_after ?? response?.headers.get('retry-after')) || 1;
    // A chat that is past its limit for the hour has had the message stored, so a long wait gains nothing.
    if (answer && response.status < 500 && (response.status !== 429 || pause > LONGEST_PAUSE_SECONDS)) return answer;
    console.error(`${name} is ${response ? 'busy' : 'not answering'}; trying again.`);
    await sleep(1000 * pause);
  }
}

const telegram = (method, body) => call('Telegram', `${TELEGRAM_API}/bot${TELEGRAM_TOKEN}/${method}`, body);
const arka = (path, body) =>
  call('Arka', new URL(path, WEBHOOK_URL), body, { authorization: `Bearer ${WEBHOOK_TOKEN}` });

/** Jobs in one line run in order, and lines run side by side. */
const lines = new Map();
function inLine(name, job) {
  const last = (lines.get(name) ?? Promise.resolve()).then(job).catch(console.error);
  lines.set(name, last);
  last.then(() => lines.get(name) === last && lines.delete(name));
}

/** Gives the reason if the text could not be sent. */
async function say(chatId, text) {
  const [chat, topic] = chatId.split('/');
  if (!isServed(chat)) return 'the chat is not in TELEGRAM_CHATS';
  const to = { chat_id: Number(chat) || chat, message_thread_id: topic && Number(topic) };
  for (const piece of text.match(LONGEST_MESSAGE)?.filter((each) => each.trim()) ?? []) {
    const sent = await telegram('sendMessage', { ...to, text: piece });
    if (!sent.ok) return sent.description ?? 'Telegram refused it';
  }
}

async function relay(chat_id, { chat, from, text, caption, message_id, reply_to_message }, bot) {
  const said = text ?? caption;
  const group = chat.type === 'group' || chat.type === 'supergroup';
  const addressed = new RegExp(`@${bot.username}\\b`, 'i').test(said) || reply_to_message?.from?.id === bot.id;
  const sender = [from?.first_name, from?.last_name].join(' ').trim();
  // With message_id, asking again after a lost connection makes no second turn.
  const message = { source: 'telegram', chat_id, message_id, text: said, sender, title: chat.title ?? sender, group };
  const reply = await arka(WEBHOOK_URL, { ...message, reply: !group || addressed });
  // A silent reply has an empty output, so nothing is sent.
  const error = reply.ok ? await say(chat_id, reply.output) : reply.error;
  if (error) console.error(`No reply for chat ${chat_id}: ${error}`);
}

let stopping = false;

async function receive() {
  const me = await telegram('getMe', {});
  if (!me.ok) quit(`Telegram: ${me.description}`);
  for (let offset = 0; ; ) {
    const updates = await telegram('getUpdates', { offset, timeout: 50, allowed_updates: ['message'] });
    if (stopping) return;
    if (!updates.ok) quit(`Telegram: ${updates.description}`);
    for (const { update_id, message } of updates.result) {
      offset = update_id + 1;
      if (!message?.text && !message?.caption) continue;
      const chatId = `${message.chat.id}${message.is_topic_message ? `/${message.message_thread_id}` : ''}`;
      if (isServed(message.chat.id)) inLine(`from ${chatId}`, () => relay(chatId, message, me.result));
      else console.error(`Ignored chat ${message.chat.id}.`);
    }
  }
}

async function send() {
  // While Telegram is down, Arka offers a message again that is still being tried here.
  const sending = new Set();
  for (;;) {
    const outbox = await arka('outbox?source=telegram&wait=25');
    if (stopping) return;
    if (!outbox.ok) return console.error(`This webhook has no outbox: ${outbox.error}`);
    for (const { id, chat_id, text } of outbox.messages.filter((message) => !sending.has(message.id))) {
      sending.add(id);
      inLine(`to ${chat_id}`, async () => {
        await arka('outbox/ack', { ids: [id], error: await say(chat_id, text) });
        sending.delete(id);
      });
    }
  }
}

/** Telegram does not repeat what it has handed over, so that is finished first. A second signal ends it at once. */
async function stop() {
  if (stopping) process.exit(1);
  stopping = true;
  await Promise.all(lines.values());
  process.exit(0);
}

if (!TELEGRAM_TOKEN || !WEBHOOK_TOKEN) quit('Set TELEGRAM_TOKEN and WEBHOOK_TOKEN.');
process.on('SIGINT', stop).on('SIGTERM', stop);
await Promise.all([receive(), send()]);
