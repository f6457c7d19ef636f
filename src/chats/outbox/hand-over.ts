import type { Context } from '../../base/context.ts';
import { masked } from '../../base/secrets.ts';
import { firstChars, oneLine } from '../../base/text.ts';
import { type Chat, chatIdentity } from '../chat.ts';
import { changeOutbox, findWaiting, messagesOf, requireRoom } from './outbox-store.ts';
import { isWithBridge, type Outgoing, outgoingChat, whyStuck } from './outgoing.ts';
import { newOutgoing } from './queue-outgoing.ts';

// The bridge's side of the outbox.

const BATCH = 100;
const ERROR_CHARS = 300;

/** While one of a chat's messages is unacknowledged, its others wait, so that a redelivery cannot reorder them. */
function dueMessages(context: Context, channel: string): Outgoing[] {
  const now = context.now();
  const own = messagesOf(context, channel);
  const chatOf = (message: Outgoing): string => chatIdentity(outgoingChat(message));
  const held = new Set(own.filter((each) => isWithBridge(each, now)).map(chatOf));
  return own.filter((each) => !held.has(chatOf(each)) && whyStuck(each, now) === undefined).slice(0, BATCH);
}

/** Returns the messages that a channel's bridge should send, and records the attempt. */
export async function offerOutgoing(context: Context, channel: string): Promise<Outgoing[]> {
  if (dueMessages(context, channel).length === 0) return [];
  return changeOutbox(context, (outbox) =>
    dueMessages(context, channel).map((message) => {
      const offered = { ...message, attempt: message.attempt + 1, offered: context.now() };
      outbox.put(offered);
      return offered;
    }),
  );
}

function causeOf(context: Context, error: string): string {
  return firstChars(oneLine(masked(error, context.settings.secrets)), ERROR_CHARS);
}

/** Keeps a reply as a message that has failed. False if it is waiting already. */
export function keepUnsent(
  context: Context,
  chat: Chat,
  { key, text, error }: { key: string; text: string; error: string },
): Promise<boolean> {
  return changeOutbox(context, (outbox) => {
    const message = newOutgoing(context, chat, key, text);
    if (findWaiting(context, message.id)) return false;
    requireRoom(context, text);
    outbox.put({ ...message, attempt: 1, error: causeOf(context, error) });
    return true;
  });
}

/**
 * Records that messages were sent or, with `error`, could not be. Ids that are no longer waiting are ignored. If only
 * the start of a text went out, `rest` is the end that is left to send.
 */
export function acknowledgeOutgoing(
  context: Context,
  ids: readonly string[],
  error?: string,
  rest?: string,
): Promise<void> {
  const wanted = new Set(ids);
  const cause = error && causeOf(context, error);
  return changeOutbox(context, (outbox) => {
    for (const message of outbox.waiting().filter(({ id }) => wanted.has(id))) {
      const text = rest && message.text.endsWith(rest) ? rest : message.text;
      if (!cause) outbox.end(message, 'sent');
      // With 0 attempts it has been queued again since, and this is a late repeat of the old failure.
      else if (message.attempt > 0) outbox.put({ ...message, text, error: cause });
    }
  });
}
