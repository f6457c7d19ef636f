import { createHash } from 'node:crypto';
import type { Context } from '../../base/context.ts';
import { LIMITS } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import { longerThan, plural, randomId } from '../../base/text.ts';
import { screenQuestion } from '../../chats/answer/answer-message.ts';
import { chatIdentity } from '../../chats/chat.ts';
import { screenText } from '../../gates/screen-text.ts';
import { ownChatOf } from '../../owner/own-chat.ts';
import { HUNG_UP, type InboundMessage } from '../webhook.ts';
import { webhookSettings } from '../webhook-settings.ts';
import type { Inbox } from './inbox.ts';
import { type Accepted, enterInbox, leaveInbox } from './inbox-store.ts';
import { readReceipt } from './receipts.ts';
import { prepareResponse } from './respond.ts';
import { type Caller, type Connection, fail, type Handled, refuse, repeatReply, settle } from './settle.ts';

export type Message = InboundMessage & { replayOf?: string };

const REQUEST_ID_CHARS = 16;

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, REQUEST_ID_CHARS);

function screen(context: Context, message: Message): void {
  const maxChars = Math.min(webhookSettings(context.settings).maxChars, LIMITS.turnChars);
  if (message.text.trim() === '') throw new Refusal('invalid', 'empty message');
  if (longerThan(message.text, maxChars)) {
    throw new Refusal('too_large', 'message too long', `WEBHOOK_MAX_CHARS allows ${plural(maxChars, 'character')}.`);
  }
  screenQuestion(context, message);
  for (const name of [message.sender, message.title]) if (name) screenText(context, name, 'query');
}

/** A message stays in the inbox until its reply has been sent, so that a kill or a hang-up cannot lose the reply. */
function leaveOnceSent(context: Context, message: Accepted, { body, delivery }: Handled, caller: Caller): void {
  if (!caller.bridge || !body.ok || delivery.reply_went !== 'bridge') {
    leaveInbox(context, message);
    return;
  }
  caller.bridge.afterResponse(async (wentOut) => {
    if (!wentOut) await fail(context, message, HUNG_UP, caller, body.output);
    leaveInbox(context, message);
  });
}

/** Repeats the reply in the message's receipt, if it has one. Otherwise stores the message and queues it. */
async function answerOnce(
  context: Context,
  inbox: Inbox,
  message: Message,
  requestId: string,
  caller: Caller,
): Promise<Handled> {
  const { messageId, replayOf, ...said } = message;
  const receipt = (messageId ?? replayOf) ? readReceipt(context.settings.paths.cache, said.chat, requestId) : undefined;
  // A replay's text comes from the log with its secrets masked, so it would hash differently. Keep the old digest.
  const digest = messageId ? digestOf(said.text) : receipt?.digest;
  if (receipt?.digest && receipt.digest !== digest) {
    throw new Refusal('conflict', 'this message_id was already used for a different text');
  }
  // The first try is logged under the request's own id, and each later one under a new id.
  const deliveryId = receipt || replayOf ? randomId() : requestId;
  const accepted: Accepted = { ...said, requestId, digest, deliveryId, job: inbox.job, ts: context.now() };
  if (receipt?.reply !== undefined) return repeatReply(context, accepted, receipt.reply, receipt.unsent, caller);

  const respondInTurn = prepareResponse(context, inbox, accepted, caller);
  const work = async (): Promise<Handled> => {
    const handled = await settle(context, accepted, await respondInTurn(), caller);
    leaveOnceSent(context, accepted, handled, caller);
    return handled;
  };
  return inbox.queue.run(said.chat, (mustWait) => enterInbox(context, accepted, mustWait), work);
}

/** An owner chat is told the cause of a refusal or a failure, since the owner can fix it. A guest never is. */
function withNotice(context: Context, message: Message, handled: Handled): Handled {
  const { body, delivery } = handled;
  if (body.ok || message.wantsReply === false || !ownChatOf(context, message)) return handled;
  return { ...handled, body: { ...body, notice: `No reply: ${delivery.detail ?? body.error}` } };
}

/**
 * Takes a message through the gate, the duplicate check, the inbox, its chat's queue, the answer and the log. Without a
 * `bridge`, the reply is put in the outbox.
 */
export async function deliverMessage(
  context: Context,
  inbox: Inbox,
  message: Message,
  bridge?: Connection,
): Promise<Handled> {
  const { chat, messageId, replayOf } = message;
  const caller: Caller = { bridge, started: Date.now() };
  const requestId = replayOf ?? (messageId ? digestOf(chatIdentity(chat) + messageId) : randomId());
  let handled: Handled;
  try {
    screen(context, message);
    handled = await inbox.oneAtATime(requestId, () => answerOnce(context, inbox, message, requestId, caller));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    handled = await refuse(context, { chat, text: message.text, id: randomId() }, error, caller);
  }
  return withNotice(context, message, handled);
}
