import { watch } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Context } from '../../base/context.ts';
import { makeFolder } from '../../base/files/files.ts';
import { chatOf } from '../../chats/chat.ts';
import { noteFetch } from '../../chats/outbox/bridges.ts';
import { acknowledgeOutgoing, offerOutgoing } from '../../chats/outbox/hand-over.ts';
import { waitingFolder } from '../../chats/outbox/outbox-store.ts';
import { OUTBOX_LIMITS, type Outgoing } from '../../chats/outbox/outgoing.ts';
import { takeBackReply } from '../unsent-reply.ts';
import { BadRequest, idField, readFields, textField } from './read-request.ts';

/** An unacknowledged offer expires without any file changing, so a long poll also rechecks at this interval. */
const RECHECK_MS = 1000;
const NO_REASON = 'the bridge gave no reason';

/** A long poll: waits until there are messages, the time is up, the client disconnects or the server stops. */
async function offerWhenDue(
  context: Context,
  source: string,
  seconds: number,
  request: IncomingMessage,
  stop: AbortSignal,
): Promise<Outgoing[]> {
  const end = performance.now() + seconds * 1000;
  let wake = (): void => {};
  const onChange = (): void => wake();
  makeFolder(waitingFolder(context));
  let watcher: ReturnType<typeof watch> | undefined;
  try {
    watcher = watch(waitingFolder(context), onChange).on('error', onChange);
  } catch {
    // The inotify limit is reached. The periodic recheck still works.
  }
  stop.addEventListener('abort', onChange);
  request.socket.once('close', onChange);
  try {
    while (request.socket.writable) {
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const messages = await offerOutgoing(context, source);
      const left = end - performance.now();
      if (messages.length > 0 || left <= 0 || stop.aborted) return messages;
      const timer = setTimeout(onChange, Math.min(left, RECHECK_MS));
      await changed;
      clearTimeout(timer);
    }
    return [];
  } finally {
    watcher?.close();
    stop.removeEventListener('abort', onChange);
    request.socket.off('close', onChange);
  }
}

/** `GET /v1/outbox`. `stop` ends the wait, so that a bridge does not hold up a server that is stopping. */
export async function fetchOutbox(context: Context, request: IncomingMessage, stop: AbortSignal): Promise<object> {
  const query = Object.fromEntries(new URLSearchParams(request.url?.replace(/^[^?]*/, '')));
  const source = idField(query, 'source', 'channel');
  if (!source) throw new BadRequest(400, 'source is missing: name the channel, as in /v1/outbox?source=telegram');
  const wait = Number(query.wait ?? 0);
  if (!(wait >= 0)) throw new BadRequest(400, 'wait must be a number of seconds');
  await noteFetch(context, source);
  const messages = await offerWhenDue(context, source, Math.min(wait, OUTBOX_LIMITS.fetchSeconds), request, stop);
  return {
    ok: true,
    messages: messages.map(({ id, channel, chat_id, text, ts, attempt }) => ({
      id,
      source: channel,
      chat_id,
      text,
      ts,
      attempt,
    })),
  };
}

/** `POST /v1/outbox/ack`. */
export async function acknowledge(context: Context, request: IncomingMessage): Promise<object> {
  const fields = await readFields(request);
  const { ids } = fields;
  if (!Array.isArray(ids) || !ids.every((id) => typeof id === 'string')) {
    throw new BadRequest(400, 'ids must be a list of message ids');
  }
  // An empty error is still a failure: to take it for success would lose the message.
  const failed = fields.error !== undefined && fields.error !== null;
  const error = failed ? (textField(fields, 'error') ?? NO_REASON) : undefined;
  await acknowledgeOutgoing(context, ids, error, textField(fields, 'rest'));
  return { ok: true };
}

/** `POST /v1/outbox/unsent`. The body is the inbox's response, with an `error` added. */
export async function reportUnsent(context: Context, request: IncomingMessage): Promise<object> {
  const fields = await readFields(request);
  const [source, chatId, deliveryId] = ['source', 'chat_id', 'delivery_id'].map((name) => idField(fields, name));
  const text = textField(fields, 'output');
  if (!source || !chatId || !deliveryId || !text) {
    throw new BadRequest(400, "source, chat_id, delivery_id and output are needed, as in the inbox's response");
  }
  const error = textField(fields, 'error') ?? NO_REASON;
  await takeBackReply(context, { chat: chatOf(source, chatId), deliveryId, text, error });
  return { ok: true };
}
