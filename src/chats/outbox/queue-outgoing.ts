import type { Context } from '../../base/context.ts';
import { masked } from '../../base/secrets.ts';
import type { Chat } from '../chat.ts';
import { isSilence } from '../silence.ts';
import { changeOutbox, endingOf, findWaiting, requireRoom } from './outbox-store.ts';
import { mayHaveGoneOut, type Outgoing, type OutgoingState, outgoingId, waitingState } from './outgoing.ts';

/** What became of the message that was queued under `key`. Undefined when there was none. */
export function stateOfKey(context: Context, chat: Chat, key: string): OutgoingState | undefined {
  const id = outgoingId(chat, key);
  const waiting = findWaiting(context, id);
  return waiting ? waitingState(waiting, context.now()) : endingOf(context, chat, id);
}

export function isSendable(text: string): boolean {
  return text.trim() !== '' && !isSilence(text);
}

export function newOutgoing(context: Context, chat: Chat, key: string, text: string): Outgoing {
  const names = { id: outgoingId(chat, key), channel: chat.channel, chat_id: chat.chatId };
  return { ...names, text: masked(text, context.settings.secrets), ts: context.now(), attempt: 0 };
}

/**
 * Queues a text, once for each key, and returns whether this call did. A silence token is never queued.
 * `again` also queues one that has failed or was dropped.
 */
export async function queueOutgoing(
  context: Context,
  chat: Chat,
  { key, text, again }: { key: string; text: string; again?: boolean },
): Promise<boolean> {
  if (!isSendable(text)) return false;
  return changeOutbox(context, (outbox) => {
    const state = stateOfKey(context, chat, key);
    if (state === 'queued' || state === 'sent' || (state && !again)) return false;
    if (state !== 'failed') requireRoom(context, text);
    outbox.put(newOutgoing(context, chat, key, text));
    return true;
  });
}

/**
 * For a reply that is about to go out in an HTTP response: marks any copy in the outbox as sent. False if a bridge may
 * already have fetched that copy, in which case the response must not carry the reply too.
 */
export async function takeFromOutbox(context: Context, chat: Chat, key: string): Promise<boolean> {
  if (!stateOfKey(context, chat, key)) return true;
  return changeOutbox(context, (outbox) => {
    const waiting = findWaiting(context, outgoingId(chat, key));
    if (!waiting || mayHaveGoneOut(waiting)) return false;
    outbox.end(waiting, 'sent');
    return true;
  });
}
