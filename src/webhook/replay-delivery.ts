import type { Context } from '../base/context.ts';
import { readService } from '../base/processes/service-file.ts';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatOf } from '../chats/chat.ts';
import { isChatPaused } from '../chats/pause.ts';
import { summarize } from '../chats/session.ts';
import { locateSession } from '../chats/session-store.ts';
import { callServer } from './call-server.ts';
import { deliverMessage, type Message } from './inbox/deliver-message.ts';
import { Inbox } from './inbox/inbox.ts';
import { unansweredIn } from './unanswered.ts';
import { type Delivery, type DeliveryResult, PERHAPS_UNSENT, requestIdOf } from './webhook.ts';
import { readDeliveries, troubledDeliveries } from './webhook-log.ts';
import { webhookSettings } from './webhook-settings.ts';

/** The message of a failed delivery, named by its id or the start of it. */
export function failedMessage(context: Context, id: string): Message & { replayOf: string } {
  const all = readDeliveries(context);
  const wanted = id.trim().toLowerCase();
  const [delivery, ...others] = all.filter((each) => wanted !== '' && each.id.startsWith(wanted));
  if (!delivery) throw new Refusal('not_found', `No delivery ${id}.`, 'See `arka webhook log`.');
  if (others.some((other) => other.id !== delivery.id)) {
    throw new Refusal('conflict', `more than one delivery starts with ${id}`, 'Give more of the id.');
  }
  if (delivery.outcome === 'failed' && delivery.reply_went) {
    throw new Refusal('conflict', 'its reply was handed to the outbox', 'Send it again from `arka webhook outbox`.');
  }
  if (delivery.outcome !== 'failed' || !delivery.text) {
    throw new Refusal(
      'conflict',
      `delivery ${delivery.id} was ${delivery.outcome}`,
      'Only a failed one can be replayed.',
    );
  }
  const chat = chatOf(delivery.channel, delivery.chat_id);
  if (isChatPaused(context, chat)) {
    throw new Refusal('conflict', 'the chat is paused', 'Unpause it first, or answer with `arka session send`.');
  }
  const { text, sender, group } = delivery;
  return { chat, text, sender, group, replayOf: requestIdOf(delivery) };
}

/**
 * Runs a failed delivery again, without a second user turn, and queues the reply in the outbox. If a server is running
 * it does the work, so that the replay joins the chat's queue and outlives the caller.
 */
export async function replayDelivery(context: Context, id: string, signal?: AbortSignal): Promise<DeliveryResult> {
  const message = failedMessage(context, id);
  if (readService(context.settings.paths.cache, 'webhook').state === 'running') {
    return callServer(context, '/v1/replay', { id }, signal);
  }
  const inbox = new Inbox(context, webhookSettings(context.settings), signal);
  const { delivery, body } = await deliverMessage(context, inbox, message);
  const { outcome, ms, detail, reply_went } = delivery;
  return { id: delivery.id, outcome, output: (body.ok && body.output) || '', ms, detail, reply_went };
}

/** The unanswered messages, oldest first, without those of paused chats and those whose reply may have arrived. */
export function replayable(context: Context): Delivery[] {
  const { paths, sessions } = context.settings;
  const repliedAt = (chat: Chat): number | undefined => {
    const session = locateSession(paths.sessions, chat).value;
    return session && summarize(session, sessions.maxTurns).repliedAt;
  };
  return unansweredIn(troubledDeliveries(context), repliedAt).filter(
    ({ channel, chat_id, detail }) => detail !== PERHAPS_UNSENT && !isChatPaused(context, chatOf(channel, chat_id)),
  );
}
