import type { Context } from '../../base/context.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { explainInFull, type Refusal, type RefusalCode } from '../../base/refusal.ts';
import { type Answer, answerReport, TIMED_OUT } from '../../chats/answer/question.ts';
import { isSendable, queueOutgoing, takeFromOutbox } from '../../chats/outbox/queue-outgoing.ts';
import { type NewDelivery, recordDelivery } from '../record-delivery.ts';
import type { Delivery, WebhookReply } from '../webhook.ts';
import type { OverLimit } from './chat-allowance.ts';
import type { Accepted } from './inbox-store.ts';
import { type Receipt, writeReceipt } from './receipts.ts';

// The end of a message's path: its receipt, its line in the log, and what the bridge is told.

export const HUNG_UP = 'the bridge hung up before the reply went out';
export const NO_REPLY_WANTED = 'the bridge asked for no reply';

/** Python Arka answers 403 to an empty message and to a long one, as it does to a blocked one. */
const REFUSAL_STATUS: Partial<Record<RefusalCode, number>> = { conflict: 409, busy: 429 };

/** The connection that a message came by. */
export interface Bridge {
  isConnected(): boolean;
  /** Calls back once the whole response has been handed to the network, or cannot be. */
  afterResponse(then: (wentOut: boolean) => Promise<void>): void;
}

/** Who waits for the result. */
export interface Asker {
  /** Absent when the person replays a message, or when it was cut off. */
  bridge?: Bridge;
  /** In epoch milliseconds. */
  started: number;
}

/** `unasked` says why a message was stored with no answer. */
export type Response = { answer: Answer } | { unasked: string } | { overLimit: OverLimit };

export interface Handled {
  delivery: Delivery;
  body: WebhookReply | (Pick<WebhookReply, 'notice' | 'delivery_id'> & { ok: false; error: string });
  /** Seconds, where it is known how long a refusal will hold. */
  retryAfter?: number;
}

type Ruling = Pick<Delivery, 'outcome' | 'detail' | 'reply_went'>;

const answerOf = (reply: string): Answer => ({ ok: true, reply, silent: !isSendable(reply) });

/** What the log says of a message, whatever its verdict. */
type About = Omit<NewDelivery, 'outcome' | 'status' | 'ms'>;

function logged({ chat, text, sender, group, requestId, deliveryId: id }: Accepted): About {
  return { id, chat, text, sender, group, replay_of: id === requestId ? undefined : requestId };
}

/** The cause of a failure may hold local paths or an engine's stderr, so only the log gets it. */
function publicReport(answer: Answer): ReturnType<typeof answerReport> {
  const report = answerReport(answer);
  if (answer.ok) return report;
  const timedOut = answer.exitCode === EXIT_CODES.timed_out;
  const error = timedOut ? TIMED_OUT : 'the agent could not answer; `arka webhook log` says why';
  return { ...report, output: timedOut ? TIMED_OUT : '', error };
}

async function conclude(
  context: Context,
  message: Accepted,
  answer: Answer,
  verdict: Ruling,
  asker: Asker,
): Promise<Handled> {
  const ms = Date.now() - asker.started;
  const delivery = await recordDelivery(context, { ...logged(message), ...verdict, status: 200, ms });
  const names = { source: message.chat.channel, chat_id: message.chat.chatId, delivery_id: delivery.id };
  return {
    delivery,
    body: { ...publicReport(answer), ...names, duplicate: verdict.outcome === 'duplicate' || undefined },
  };
}

/** Only a message that may come again needs a receipt. The reply is due whether or not it can be written. */
async function remember(context: Context, message: Accepted, receipt: Omit<Receipt, 'digest'>): Promise<void> {
  const { chat, digest, requestId, deliveryId } = message;
  const mayComeAgain = digest || deliveryId !== requestId || receipt.unsent;
  if (!mayComeAgain) return;
  await writeReceipt(context.settings.paths.cache, chat, requestId, { ...receipt, digest }).catch(() => {});
}

export async function refuse(context: Context, about: About, refusal: Refusal, asker: Asker): Promise<Handled> {
  const blocked = refusal.code === 'blocked';
  const delivery = await recordDelivery(context, {
    ...about,
    outcome: blocked ? 'blocked' : 'rejected',
    status: REFUSAL_STATUS[refusal.code] ?? 403,
    detail: blocked ? refusal.message : explainInFull(refusal),
    ms: Date.now() - asker.started,
  });
  return { delivery, body: { ok: false, error: refusal.message, delivery_id: delivery.id } };
}

/** Logs a failure. With `reply`, that is kept for the replay or the retry that will carry it. */
export async function fail(
  context: Context,
  message: Accepted,
  error: string,
  asker: Asker,
  reply?: string,
): Promise<Handled> {
  await remember(context, message, { reply, unsent: reply === undefined ? undefined : true });
  return conclude(context, message, { ok: false, error, exitCode: 1 }, { outcome: 'failed', detail: error }, asker);
}

/** No bridge waits for a replay, so its reply goes by the outbox. One that reaches nobody is kept for a replay. */
async function passOn(context: Context, message: Accepted, reply: string, asker: Asker): Promise<Handled> {
  if (asker.bridge?.isConnected() === false && isSendable(reply)) return fail(context, message, HUNG_UP, asker, reply);
  try {
    if (!asker.bridge) await queueOutgoing(context, message.chat, { key: message.requestId, text: reply });
  } catch (error) {
    return fail(context, message, explainInFull(error), asker, reply);
  }
  await remember(context, message, { reply });
  const reply_went = asker.bridge ? 'bridge' : 'outbox';
  const verdict: Ruling = isSendable(reply) ? { outcome: 'answered', reply_went } : { outcome: 'silent' };
  return conclude(context, message, answerOf(reply), verdict, asker);
}

export async function settle(context: Context, message: Accepted, response: Response, asker: Asker): Promise<Handled> {
  if ('overLimit' in response) {
    await remember(context, message, {});
    const refused = await refuse(context, logged(message), response.overLimit, asker);
    return { ...refused, retryAfter: response.overLimit.retryAfter };
  }
  if ('unasked' in response) {
    await remember(context, message, { reply: '' });
    return conclude(context, message, answerOf(''), { outcome: 'silent', detail: response.unasked }, asker);
  }
  const { answer } = response;
  if (answer.ok) return passOn(context, message, answer.reply, asker);
  await remember(context, message, {});
  return conclude(context, message, answer, { outcome: 'failed', detail: answer.error }, asker);
}

/** Answers from a receipt. A reply reaches its chat by the bridge's retry or by the outbox, never by both. */
export async function repeatReply(
  context: Context,
  message: Accepted,
  reply: string,
  unsent: boolean | undefined,
  asker: Asker,
): Promise<Handled> {
  const isCarried = asker.bridge?.isConnected();
  if (unsent && !isCarried) return passOn(context, message, reply, asker);
  const leftToOutbox = isCarried && !(await takeFromOutbox(context, message.chat, message.requestId));
  if (unsent) await remember(context, message, { reply });
  const reply_went = isCarried && isSendable(reply) ? (leftToOutbox ? 'outbox' : 'bridge') : undefined;
  return conclude(context, message, answerOf(leftToOutbox ? '' : reply), { outcome: 'duplicate', reply_went }, asker);
}
