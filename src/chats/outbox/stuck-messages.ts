import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { changeOutbox, messagesOf, readOutbox } from './outbox-store.ts';
import { isWithBridge, type Outgoing, whyStuck } from './outgoing.ts';

/** The waiting message with this id or id prefix. */
function waitingMessage(context: Context, id: string): Outgoing {
  const wanted = id.trim().toLowerCase();
  const [message, other] = readOutbox(context).messages.filter((each) => wanted !== '' && each.id.startsWith(wanted));
  if (!message) throw new Refusal('not_found', `No message ${id} waits in the outbox.`, 'See `arka webhook outbox`.');
  if (other) throw new Refusal('conflict', `more than one message starts with ${id}`, 'Give more of the id.');
  return message;
}

function renewed(message: Outgoing, now: number): Outgoing {
  return { ...message, ts: now, attempt: 0, offered: undefined, error: undefined };
}

/** Resets a stuck message's attempts. It keeps its position in the queue. */
export function sendAgain(context: Context, id: string): Promise<Outgoing> {
  return changeOutbox(context, (outbox) => {
    const message = waitingMessage(context, id);
    if (whyStuck(message, context.now()) === undefined) {
      throw new Refusal('conflict', `message ${message.id} is still queued`, 'It goes out when its bridge fetches it.');
    }
    const fresh = renewed(message, context.now());
    outbox.put(fresh);
    return fresh;
  });
}

/** Takes a message out unsent. Its turn stays in the chat. */
export function dropOutgoing(context: Context, id: string): Promise<Outgoing> {
  return changeOutbox(context, (outbox) => {
    const message = waitingMessage(context, id);
    if (isWithBridge(message, context.now())) {
      throw new Refusal(
        'busy',
        `a bridge is sending message ${message.id}`,
        'Drop it if it is still there in a minute.',
      );
    }
    outbox.end(message, 'dropped');
    return message;
  });
}

/** Queues again all of a channel's stuck messages, and returns how many. */
export function sendAllAgain(context: Context, channel: string): Promise<number> {
  return changeOutbox(context, (outbox) => {
    const stuck = messagesOf(context, channel).filter((each) => whyStuck(each, context.now()) !== undefined);
    for (const message of stuck) outbox.put(renewed(message, context.now()));
    return stuck.length;
  });
}

/** Drops all of a channel's messages but those that its bridge is sending, and returns how many. */
export function dropAllOutgoing(context: Context, channel: string): Promise<number> {
  return changeOutbox(context, (outbox) => {
    const idle = messagesOf(context, channel).filter((each) => !isWithBridge(each, context.now()));
    for (const message of idle) outbox.end(message, 'dropped');
    return idle.length;
  });
}
