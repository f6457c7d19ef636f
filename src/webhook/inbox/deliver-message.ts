import { createHash } from 'node:crypto';
import type { Context } from '../../base/context.ts';
import { LIMITS } from '../../base/limits.ts';
import { Refusal } from '../../base/refusal.ts';
import { longerThan, plural, randomId } from '../../base/text.ts';
import { screenQuestion } from '../../chats/answer/answer-message.ts';
import { chatIdentity } from '../../chats/chat.ts';
import { screenText } from '../../gates/screen-text.ts';
import { ownChatOf } from '../../owner/own-chat.ts';
import type { InboundMessage } from '../webhook.ts';
import { webhookSettings } from '../webhook-settings.ts';
import type { Inbox } from './inbox.ts';
import { type Accepted, enterInbox, leaveInbox } from './inbox-store.ts';
import { readReceipt } from './receipts.ts';
import { respond } from './respond.ts';
import { type Asker, type Bridge, fail, type Handled, HUNG_UP, refuse, repeatReply, settle } from './settle.ts';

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

/** A message stays in the inbox until its reply has left, so that no kill or hang-up loses the reply unnoticed. */
function leaveOnceSent(context: Context, message: Accepted, { body, delivery }: Handled, asker: Asker): void {
  if (!asker.bridge || !body.ok || delivery.reply_went !== 'bridge') leaveInbox(context, message);
  else {
    asker.bridge.afterResponse(async (wentOut) => {
      if (!wentOut) await fail(context, message, HUNG_UP, asker, body.output);
      leaveInbox(context, message);
    });
  }
}

/** Repeats the reply that a message's receipt has, or else puts the message on disk and in its chat's line. */
async function answerOnce(
  context: Context,
  inbox: Inbox,
  message: Message,
  requestId: string,
  asker: Asker,
): Promise<Handled> {
  const { messageId, replayOf, ...said } = message;
  const receipt = (messageId ?? replayOf) ? readReceipt(context.settings.paths.cache, said.chat, requestId) : undefined;
  // The log's copy of a text has its secrets masked, so a replay cannot vouch for the original.
  const digest = messageId ? digestOf(said.text) : receipt?.digest;
  if (receipt?.digest && receipt.digest !== digest) {
    throw new Refusal('conflict', 'this message_id was already used for a different text');
  }
  // The first try is logged under the request's own id, and each later one under a new id.
  const deliveryId = receipt || replayOf ? randomId() : requestId;
  const accepted: Accepted = { ...said, requestId, digest, deliveryId, job: inbox.job, ts: context.now() };
  if (receipt?.reply !== undefined) return repeatReply(context, accepted, receipt.reply, receipt.unsent, asker);

  const respondInTurn = respond(context, inbox, accepted, asker);
  const work = async (): Promise<Handled> => {
    const handled = await settle(context, accepted, await respondInTurn(), asker);
    leaveOnceSent(context, accepted, handled, asker);
    return handled;
  };
  return inbox.queue.run(said.chat, (mustWait) => enterInbox(context, accepted, mustWait), work);
}

/** An owner is told the cause of a refusal or a failure, since they can mend it. A guest never is. */
function withNotice(context: Context, message: Message, handled: Handled): Handled {
  const { body, delivery } = handled;
  if (body.ok || message.wantsReply === false || !ownChatOf(context, message)) return handled;
  return { ...handled, body: { ...body, notice: `No reply: ${delivery.detail ?? body.error}` } };
}

/**
 * A webhook message's whole path: the gate, the check for a duplicate, the inbox, the chat's line, the response and
 * the log. Without a `bridge`, the reply goes by the outbox.
 */
export async function deliverMessage(
  context: Context,
  inbox: Inbox,
  message: Message,
  bridge?: Bridge,
): Promise<Handled> {
  const { chat, messageId, replayOf } = message;
  const asker: Asker = { bridge, started: Date.now() };
  const requestId = replayOf ?? (messageId ? digestOf(chatIdentity(chat) + messageId) : randomId());
  let handled: Handled;
  try {
    screen(context, message);
    handled = await inbox.oneAtATime(requestId, () => answerOnce(context, inbox, message, requestId, asker));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    handled = await refuse(context, { chat, text: message.text, id: randomId() }, error, asker);
  }
  return withNotice(context, message, handled);
}
