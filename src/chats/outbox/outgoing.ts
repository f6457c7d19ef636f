import * as v from 'valibot';
import { fingerprint } from '../../base/text.ts';
import { type Chat, chatIdentity } from '../chat.ts';

export const OUTBOX_LIMITS = {
  messages: 1000,
  bytes: 16 * 1024 * 1024,
  /** The longest that one fetch waits for a message. */
  fetchSeconds: 60,
  /** How long a bridge has to acknowledge what it fetched. */
  offerSeconds: 60,
  offers: 5,
  waitSeconds: 86_400,
} as const;

export const outgoingSchema = v.looseObject({
  id: v.string(),
  channel: v.string(),
  chat_id: v.string(),
  text: v.string(),
  /** When it was queued. */
  ts: v.number(),
  /** How often a bridge has fetched it, and when it last did. */
  attempt: v.number(),
  offered: v.optional(v.number()),
  /** What the bridge said when it could not send it. */
  error: v.optional(v.string()),
});

/** A message that waits in the outbox. */
export type Outgoing = v.InferOutput<typeof outgoingSchema>;

/** How a message left the outbox. */
export type Ending = 'sent' | 'dropped';

export type OutgoingState = 'queued' | 'failed' | Ending;

/** The id is derived from the key and the chat, which is what keeps a message from being queued twice. */
export function outgoingId(chat: Chat, key: string): string {
  return fingerprint(key + chatIdentity(chat));
}

export function outgoingChat({ channel, chat_id }: Outgoing): Chat {
  return { channel, chatId: chat_id };
}

/** A bridge has fetched it, and may yet acknowledge it. */
export function isWithBridge({ offered, error }: Outgoing, now: number): boolean {
  return offered !== undefined && error === undefined && Math.abs(now - offered) < OUTBOX_LIMITS.offerSeconds;
}

/** A bridge has fetched it, and has not said that it could not send it. */
export function mayHaveGoneOut({ attempt, error }: Outgoing): boolean {
  return attempt > 0 && error === undefined;
}

/** Why a message is no longer offered and waits for the person. Undefined while it is still on its way. */
export function whyStuck(message: Outgoing, now: number): string | undefined {
  if (message.error !== undefined) return message.error;
  if (isWithBridge(message, now)) return undefined;
  if (message.attempt >= OUTBOX_LIMITS.offers) return `fetched ${message.attempt} times and never acknowledged`;
  if (now - message.ts < OUTBOX_LIMITS.waitSeconds) return undefined;
  return message.attempt === 0 ? 'no bridge fetched it in a day' : 'not acknowledged in a day';
}

export function waitingState(message: Outgoing, now: number): 'queued' | 'failed' {
  return whyStuck(message, now) === undefined ? 'queued' : 'failed';
}
