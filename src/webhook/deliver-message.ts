import { createHash } from 'node:crypto';
import type { Context } from '../base/context.ts';
import { EXIT_CODES } from '../base/exit-codes.ts';
import { LIMITS } from '../base/limits.ts';
import { explainInFull, Refusal, type RefusalCode } from '../base/refusal.ts';
import { longerThan, plural, randomId } from '../base/text.ts';
import { answerScreened, screenQuestion } from '../chats/answer/answer-message.ts';
import { type Answer, answerReport, TIMED_OUT } from '../chats/answer/generate-reply.ts';
import { chatIdentity } from '../chats/chat.ts';
import { isSilence } from '../chats/silence.ts';
import { recordActivity } from '../heartbeat/record-activity.ts';
import type { MessageQueue } from './message-queue.ts';
import { recordDelivery } from './record-delivery.ts';
import type { Delivery, InboundMessage, Verdict, WebhookReply } from './webhook.ts';
import { readReceipt, writeReceipt } from './webhook-receipts.ts';
import { webhookSettings } from './webhook-settings.ts';

export type Message = InboundMessage & { replayOf?: string };

export interface Handled {
  delivery: Delivery;
  body: WebhookReply | { ok: false; error: string; delivery_id: string };
}

interface Options {
  queue?: MessageQueue;
  signal?: AbortSignal;
}

const REQUEST_ID_CHARS = 16;

/** Python Arka answers 403 to an empty message and to a long one, as it does to a blocked one. */
const REFUSAL_STATUS: Partial<Record<RefusalCode, number>> = { conflict: 409, busy: 429 };

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, REQUEST_ID_CHARS);

function admit(context: Context, message: Message): void {
  const maxChars = Math.min(webhookSettings(context.settings).maxChars, LIMITS.turnChars);
  if (message.text.trim() === '') throw new Refusal('invalid', 'empty message');
  if (longerThan(message.text, maxChars)) {
    throw new Refusal('too_large', 'message too long', `WEBHOOK_MAX_CHARS allows ${plural(maxChars, 'character')}.`);
  }
  screenQuestion(context, message);
}

/** Answers a message unless its receipt has the reply. `again` says that this is not the first try. */
async function answerOnce(
  context: Context,
  { chat, text, messageId, replayOf }: Message,
  requestId: string,
  { queue, signal }: Options,
): Promise<{ answer: Answer; again: boolean; repeated?: true }> {
  const { cache } = context.settings.paths;
  const { timeout } = webhookSettings(context.settings);
  const mayRecur = messageId !== undefined || replayOf !== undefined;
  // The log's copy of a text has its secrets masked, so a replay cannot vouch for the original.
  const digest = messageId === undefined ? undefined : digestOf(text);

  const attempt = async (mayRun: boolean): Promise<{ answer: Answer; again: boolean; repeated?: true }> => {
    const receipt = mayRecur ? readReceipt(cache, chat, requestId) : undefined;
    if (digest && receipt?.digest && receipt.digest !== digest) {
      throw new Refusal('conflict', 'this message_id was already used for a different text');
    }
    const reply = receipt?.reply;
    if (reply !== undefined)
      return { answer: { ok: true, reply, silent: isSilence(reply) }, again: true, repeated: true };
    // A duplicate of a finished message need not queue. Any other looks again once its turn has come.
    if (queue && !mayRun) return queue.run(chat, () => attempt(true));

    await recordActivity(context, `webhook.${chat.channel}`, 'webhook');
    const question = { chat, text, requestId, timeout, patience: timeout, signal, keepWithoutEngine: true };
    const answer = await answerScreened(context, question).catch(
      (error): Answer => ({ ok: false, error: explainInFull(error), exitCode: 1 }),
    );
    if (mayRecur) {
      const next = { digest: digest ?? receipt?.digest, reply: answer.ok ? answer.reply : undefined };
      // The reply is due whether or not this works, and the stored turns still catch a prompt retry.
      await writeReceipt(cache, chat, requestId, next).catch(() => {});
    }
    return { answer, again: receipt !== undefined || replayOf !== undefined };
  };
  return attempt(false);
}

/** The cause of a failure may hold local paths or an engine's stderr, so only the log gets it. */
function publicReport(answer: Answer): ReturnType<typeof answerReport> {
  const report = answerReport(answer);
  if (answer.ok) return report;
  const timedOut = answer.exitCode === EXIT_CODES.timed_out;
  const error = timedOut ? TIMED_OUT : 'the agent could not answer; `arka webhook log` says why';
  return { ...report, output: timedOut ? TIMED_OUT : '', error };
}

function outcomeOf(answer: Answer): Verdict {
  if (!answer.ok) return 'failed';
  return answer.silent ? 'silent' : 'answered';
}

/** Takes a stranger's message through the gate, the queue and the engine, with no tools, and logs how it went. */
export async function deliverMessage(context: Context, message: Message, options: Options = {}): Promise<Handled> {
  const { chat, text, messageId } = message;
  const started = Date.now();
  const record = (entry: Pick<Delivery, 'id' | 'outcome' | 'status' | 'detail' | 'replay_of'>): Promise<Delivery> =>
    recordDelivery(context, { ...entry, chat, text, ms: Date.now() - started });
  const requestId = message.replayOf ?? (messageId ? digestOf(chatIdentity(chat) + messageId) : randomId());
  try {
    admit(context, message);
    const { answer, again, repeated } = await answerOnce(context, message, requestId, options);
    const id = again ? randomId() : requestId;
    const outcome = repeated ? 'duplicate' : outcomeOf(answer);
    const detail = answer.ok ? undefined : answer.error;
    const delivery = await record({ id, outcome, status: 200, detail, replay_of: again ? requestId : undefined });
    const duplicate = outcome === 'duplicate' || undefined;
    const names = { source: chat.channel, chat_id: chat.chatId };
    return { delivery, body: { ...publicReport(answer), ...names, duplicate, delivery_id: id } };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const blocked = error.code === 'blocked';
    const delivery = await record({
      id: randomId(),
      outcome: blocked ? 'blocked' : 'rejected',
      status: REFUSAL_STATUS[error.code] ?? 403,
      detail: blocked ? error.message : explainInFull(error),
    });
    return { delivery, body: { ok: false, error: error.message, delivery_id: delivery.id } };
  }
}
