import type { Context } from '../../base/context.ts';
import { EXIT_CODES } from '../../base/exit-codes.ts';
import { explainInFull, type Refusal, type RefusalCode } from '../../base/refusal.ts';
import { type Answer, answerReport, TIMED_OUT } from '../../chats/answer/question.ts';
import { isSendable, queueOutgoing, takeFromOutbox } from '../../chats/outbox/queue-outgoing.ts';
import { type NewDelivery, recordDelivery } from '../record-delivery.ts';
import { type Delivery, HUNG_UP, type WebhookReply } from '../webhook.ts';
import type { OverLimit } from './chat-allowance.ts';
import type { Accepted } from './inbox-store.ts';
import { type Receipt, writeReceipt } from './receipts.ts';

// The last steps for a message: its receipt, its log entry, and the response to the bridge.

export const NO_REPLY_WANTED = 'the bridge asked for no reply';

/** Python Arka answers 403 to an empty message and to a long one, as it does to a blocked one. */
const REFUSAL_STATUS: Partial<Record<RefusalCode, number>> = { conflict: 409, busy: 429 };

/** The connection that a message came by. */
export interface Connection {
  isConnected(): boolean;
  /** Calls back once the whole response has been handed to the network, or cannot be. */
  afterResponse(then: (wentOut: boolean) => Promise<void>): void;
}

/** Who waits for the result. */
export interface Caller {
  /** Absent for a replay, and for a message that is being recovered after a crash. */
  bridge?: Connection;
  /** In epoch milliseconds. */
  started: number;
}

/** `unasked` says why a message was stored with no answer. */
export type Resolution = { answer: Answer } | { unasked: string } | { overLimit: OverLimit };

export interface Handled {
  delivery: Delivery;
  body: WebhookReply | (Pick<WebhookReply, 'notice' | 'delivery_id'> & { ok: false; error: string });
  /** Seconds, where it is known how long a refusal will hold. */
  retryAfter?: number;
}

type VerdictFields = Pick<Delivery, 'outcome' | 'detail' | 'reply_went'>;

const answerOf = (reply: string): Answer => ({ ok: true, reply, silent: !isSendable(reply) });

/** What the log says of a message, whatever its verdict. */
type LogFields = Omit<NewDelivery, 'outcome' | 'status' | 'ms'>;

function logFields({ chat, text, sender, group, requestId, deliveryId: id }: Accepted): LogFields {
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
  verdict: VerdictFields,
  caller: Caller,
): Promise<Handled> {
  const ms = Date.now() - caller.started;
  const delivery = await recordDelivery(context, { ...logFields(message), ...verdict, status: 200, ms });
  const names = { source: message.chat.channel, chat_id: message.chat.chatId, delivery_id: delivery.id };
  return {
    delivery,
    body: { ...publicReport(answer), ...names, duplicate: verdict.outcome === 'duplicate' || undefined },
  };
}

/** Only a message that may be retried needs a receipt. Failing to write one must not hold back the reply. */
async function saveReceipt(context: Context, message: Accepted, receipt: Omit<Receipt, 'digest'>): Promise<void> {
  const { chat, digest, requestId, deliveryId } = message;
  const mayComeAgain = digest || deliveryId !== requestId || receipt.unsent;
  if (!mayComeAgain) return;
  await writeReceipt(context.settings.paths.cache, chat, requestId, { ...receipt, digest }).catch(() => {});
}

export async function refuse(context: Context, about: LogFields, refusal: Refusal, caller: Caller): Promise<Handled> {
  const blocked = refusal.code === 'blocked';
  const delivery = await recordDelivery(context, {
    ...about,
    outcome: blocked ? 'blocked' : 'rejected',
    status: REFUSAL_STATUS[refusal.code] ?? 403,
    detail: blocked ? refusal.message : explainInFull(refusal),
    ms: Date.now() - caller.started,
  });
  return { delivery, body: { ok: false, error: refusal.message, delivery_id: delivery.id } };
}

/** Logs a failure. With `reply`, that is kept for the replay or the retry that will carry it. */
export async function fail(
  context: Context,
  message: Accepted,
  error: string,
  caller: Caller,
  reply?: string,
): Promise<Handled> {
  await saveReceipt(context, message, { reply, unsent: reply === undefined ? undefined : true });
  return conclude(context, message, { ok: false, error, exitCode: 1 }, { outcome: 'failed', detail: error }, caller);
}

/** A replay has no bridge, so its reply goes to the outbox. If it cannot be handed over, it is kept for a replay. */
async function handOverReply(context: Context, message: Accepted, reply: string, caller: Caller): Promise<Handled> {
  if (caller.bridge?.isConnected() === false && isSendable(reply))
    return fail(context, message, HUNG_UP, caller, reply);
  try {
    if (!caller.bridge) await queueOutgoing(context, message.chat, { key: message.requestId, text: reply });
  } catch (error) {
    return fail(context, message, explainInFull(error), caller, reply);
  }
  await saveReceipt(context, message, { reply });
  const reply_went = caller.bridge ? 'bridge' : 'outbox';
  const verdict: VerdictFields = isSendable(reply) ? { outcome: 'answered', reply_went } : { outcome: 'silent' };
  return conclude(context, message, answerOf(reply), verdict, caller);
}

export async function settle(
  context: Context,
  message: Accepted,
  resolution: Resolution,
  caller: Caller,
): Promise<Handled> {
  if ('overLimit' in resolution) {
    await saveReceipt(context, message, {});
    const refused = await refuse(context, logFields(message), resolution.overLimit, caller);
    return { ...refused, retryAfter: resolution.overLimit.retryAfter };
  }
  if ('unasked' in resolution) {
    await saveReceipt(context, message, { reply: '' });
    return conclude(context, message, answerOf(''), { outcome: 'silent', detail: resolution.unasked }, caller);
  }
  const { answer } = resolution;
  if (answer.ok) return handOverReply(context, message, answer.reply, caller);
  await saveReceipt(context, message, {});
  return conclude(context, message, answer, { outcome: 'failed', detail: answer.error }, caller);
}

/** Answers from a receipt. A reply reaches its chat by the bridge's retry or by the outbox, never by both. */
export async function repeatReply(
  context: Context,
  message: Accepted,
  reply: string,
  unsent: boolean | undefined,
  caller: Caller,
): Promise<Handled> {
  const isConnected = caller.bridge?.isConnected();
  if (unsent && !isConnected) return handOverReply(context, message, reply, caller);
  // If the outbox has already offered the reply to a bridge, this response must not carry it too.
  const leftToOutbox = isConnected && !(await takeFromOutbox(context, message.chat, message.requestId));
  if (unsent) await saveReceipt(context, message, { reply });
  const verdict: VerdictFields = { outcome: 'duplicate' };
  if (isConnected && isSendable(reply)) verdict.reply_went = leftToOutbox ? 'outbox' : 'bridge';
  return conclude(context, message, answerOf(leftToOutbox ? '' : reply), verdict, caller);
}
