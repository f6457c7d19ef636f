// A Telegram bot that Arka answers and sends through. It needs only Node, and no public address.
//
//   TELEGRAM_TOKEN=… WEBHOOK_TOKEN=… node telegram-bridge.mjs
//
// It prints a link, and serves the first chat that opens it. To serve others, list them in TELEGRAM_CHATS, where *
// means anyone. The id of any other chat that writes is printed.
// A forum's topic is a chat of its own in Arka: CHAT/TOPIC.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';

const {
  TELEGRAM_TOKEN,
  TELEGRAM_CHATS = '',
  TELEGRAM_API = 'https://api.telegram.org',
  WEBHOOK_TOKEN,
  WEBHOOK_PORT = '8767',
  WEBHOOK_URL = `http://127.0.0.1:${WEBHOOK_PORT}/v1/inbox`,
  TELEGRAM_STATE_DIR = `${homedir()}/.local/state/arka-telegram`,
} = process.env;
/** Telegram takes 4,096 UTF-16 units. A longer text is cut after a line, else a word, else a whole character. */
const PIECE = /.{1,4096}$|.{2000,4095}\n|.{2000,4095}\s|.{1,4095}[^\ud800-\udbff]/gs;
/** Arka takes only text, so it is told the kind of these. */
const ATTACHMENTS = ['photo', 'voice', 'audio', 'video', 'video_note', 'sticker', 'document', 'location', 'contact'];
const LONGEST_PAUSE_SECONDS = 60;
const ADVICE = {
  Arka: { token: 'WEBHOOK_TOKEN must be the one that the webhook has.', down: 'See `arka webhook status`.' },
  Telegram: {
    token: 'TELEGRAM_TOKEN must be the one from @BotFather.',
    down: 'Check the network, and TELEGRAM_API if it is set.',
  },
};

/** A token starts with its bot's id. */
const PAIRED_PATH = `${TELEGRAM_STATE_DIR}/${Number.parseInt(TELEGRAM_TOKEN, 10)}.chat`;
const PAIRING_CODE = randomUUID();

let served = `${TELEGRAM_CHATS} ${existsSync(PAIRED_PATH) ? readFileSync(PAIRED_PATH, 'utf8') : ''}`.trim();
const isServed = (id) => served.split(/[\s,]+/).some((listed) => listed === '*' || listed === String(id));

function quit(reason) {
  console.error(reason);
  process.exit(1);
}

/** The servers that are down or busy, so that each outage is told once. */
const troubled = new Set();

/** Tries until the server has dealt with the request. `name` stands for the URL, which may hold a token. */
async function call(name, url, body, headers) {
  const request = { method: body ? 'POST' : 'GET', headers: { 'content-type': 'application/json', ...headers } };
  for (;;) {
    const response = await fetch(url, { ...request, body: JSON.stringify(body) }).catch(() => undefined);
    const answer = await response?.json().catch(() => undefined);
    // Telegram's token is part of the path, so a malformed one is a 404.
    const isRefused = response?.status === 401 || (name === 'Telegram' && response?.status === 404);
    if (isRefused) quit(`${name} refused the token. ${ADVICE[name].token}`);
    const pause = Number(answer?.parameters?.retry_after ?? response?.headers.get('retry-after')) || 1;
    // Arka has stored the message of a chat that is past its limit for the hour, so a long wait gains nothing.
    const isPastLimit = name === 'Arka' && pause > LONGEST_PAUSE_SECONDS;
    if (answer && response.status < 500 && (response.status !== 429 || isPastLimit)) {
      if (troubled.delete(name)) console.error(`${name} is answering again.`);
      return answer;
    }
    const trouble = response ? 'busy; trying again.' : `not answering; trying again. ${ADVICE[name].down}`;
    if (!troubled.has(name)) console.error(`${name} is ${trouble}`);
    troubled.add(name);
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

/** If the text could not be sent, gives the `error`, and the `rest` that is left to send. */
async function say(chatId, text) {
  const [chat, topic] = chatId.split('/');
  if (!isServed(chat)) return { error: 'the chat is not in TELEGRAM_CHATS', rest: text };
  const to = { chat_id: Number(chat) || chat, message_thread_id: topic && Number(topic) };
  for (const { 0: piece, index } of [...text.matchAll(PIECE)].filter(([each]) => each.trim())) {
    const { ok, description = 'Telegram refused it' } = await telegram('sendMessage', { ...to, text: piece });
    if (!ok) return { error: `${description}${index > 0 ? ' (its start was sent)' : ''}`, rest: text.slice(index) };
  }
  return {};
}

/** Opening the link makes Telegram send its code, which only the person at this terminal has seen. */
function pair(chatId) {
  served = chatId;
  writeFileSync(PAIRED_PATH, chatId, { mode: 0o600, flush: true });
  console.error(`Serving telegram:${chatId}, and no other chat.`);
  inLine(`from ${chatId}`, () => say(chatId, `Ready. In Arka, this chat is telegram:${chatId}.`));
}

function textOf(message) {
  const kind = ATTACHMENTS.find((each) => message[each]);
  return message.text ?? message.caption ?? (kind && `[${kind}, which cannot be shown here]`);
}

async function relay(chat_id, said, { chat, from, message_id, reply_to_message }, bot) {
  const group = chat.type === 'group' || chat.type === 'supergroup';
  const addressed = new RegExp(`@${bot.username}\\b`, 'i').test(said) || reply_to_message?.from?.id === bot.id;
  const sender = [from?.first_name, from?.last_name].join(' ').trim();
  // With message_id, asking again after a lost connection makes no second turn.
  const message = { source: 'telegram', chat_id, message_id, text: said, sender, title: chat.title ?? sender, group };
  const reply = await arka(WEBHOOK_URL, { ...message, reply: !group || addressed });
  // A silent reply has an empty output, and only an owner gets a notice of why there is no answer.
  const { error, rest } = await say(chat_id, reply.ok ? reply.output : (reply.notice ?? ''));
  if (error && reply.ok) await arka('outbox/unsent', { ...reply, output: rest, error });
  if (error || !reply.ok) console.error(`No reply for chat ${chat_id}: ${error ?? reply.error}`);
}

/** Telegram forgets an update at the next fetch, so each is kept in a file until it has been answered. */
function openBacklog(bot) {
  const path = `${TELEGRAM_STATE_DIR}/${bot.id}.json`;
  const updates = new Map(existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : []);
  mkdirSync(TELEGRAM_STATE_DIR, { recursive: true, mode: 0o700 });
  const save = () => {
    writeFileSync(`${path}.new`, JSON.stringify([...updates]), { mode: 0o600, flush: true });
    renameSync(`${path}.new`, path);
  };
  return { updates, save };
}

let stopping = false;

async function receive() {
  const me = await telegram('getMe', {});
  if (!me.ok) quit(`Telegram: ${me.description}`);
  const backlog = openBacklog(me.result);
  function take(updateId, message) {
    const { chat, is_topic_message, message_thread_id } = message;
    const said = textOf(message);
    if (!served && said === `/start ${PAIRING_CODE}`) return pair(String(chat.id));
    if (!isServed(chat.id))
      return console.error(`Ignored chat ${chat.id}. To serve it, add it to TELEGRAM_CHATS and restart.`);
    if (!said) return;
    backlog.updates.set(updateId, message);
    const chatId = is_topic_message ? `${chat.id}/${message_thread_id}` : String(chat.id);
    inLine(`from ${chatId}`, async () => {
      await relay(chatId, said, message, me.result);
      backlog.updates.delete(updateId);
      backlog.save();
    });
  }
  const leftOver = new Map(backlog.updates);
  backlog.updates.clear();
  for (const [updateId, message] of leftOver) take(updateId, message);
  console.error(`@${me.result.username} is listening.`);
  if (!served) console.error(`To make it yours, open https://t.me/${me.result.username}?start=${PAIRING_CODE}`);
  for (let offset = 0; ; ) {
    const updates = await telegram('getUpdates', { offset, timeout: 50, allowed_updates: ['message'] });
    if (stopping) return;
    if (!updates.ok) quit(`Telegram: ${updates.description}`);
    for (const { update_id, message } of updates.result) {
      offset = update_id + 1;
      if (message && !leftOver.has(update_id)) take(update_id, message);
    }
    if (updates.result.length > 0) backlog.save();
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
        await arka('outbox/ack', { ids: [id], ...(await say(chat_id, text)) });
        sending.delete(id);
      });
    }
  }
}

/** Finishes what it has taken, so that no reply goes out twice. A second signal ends it at once. */
async function stop() {
  if (stopping) process.exit(1);
  stopping = true;
  if (lines.size > 0) console.error('Finishing the messages under way. Ctrl-C again leaves them for the next start.');
  await Promise.all(lines.values());
  process.exit(0);
}

if (!TELEGRAM_TOKEN || !WEBHOOK_TOKEN) quit('Set TELEGRAM_TOKEN and WEBHOOK_TOKEN.');
process.on('SIGINT', stop).on('SIGTERM', stop);
void Promise.all([receive(), send()]);
