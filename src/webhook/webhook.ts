import { join } from 'node:path';
import type { Chat } from '../chats/chat.ts';

export const VERDICTS = ['answered', 'silent', 'duplicate', 'blocked', 'unauthorised', 'failed', 'rejected'] as const;

/** `rejected` is a bad request, one that is too large, or one that found the queue full or its chat past its limit. */
export type Verdict = (typeof VERDICTS)[number];

/** One line of the delivery log. */
export interface Delivery {
  /** Unique in the log. For the first try at a message, it is also the `request_id` of both turns. */
  id: string;
  /** When the request ended. */
  ts: number;
  outcome: Verdict;
  /** The HTTP status. */
  status: number;
  ms: number;
  channel?: string;
  chat_id?: string;
  /** Which rule blocked it, or why it failed or was refused. */
  detail?: string;
  /** Whole for a failed one, which may be replayed. None for blocked or unauthorised. Otherwise a preview. */
  text?: string;
  /** On a retry, a duplicate or a replay: the id of the first try. */
  replay_of?: string;
  /** For a failed one, so that its replay is the same message. */
  sender?: string;
  group?: boolean;
  /** Where a reply was handed. */
  reply_went?: 'bridge' | 'outbox';
  /** Set when this line stands for a flood of unauthorised requests. */
  count?: number;
}

/** The `detail` of a message whose server was killed between storing its reply and knowing that it had left. */
export const PERHAPS_UNSENT = 'the webhook stopped, and the reply may not have gone out';
export const INTERRUPTED = 'the webhook stopped before it had answered';
export const HUNG_UP = 'the bridge hung up before the reply went out';

/** False if the connection was lost first. Then no bridge is known to have seen the `status`. */
export function gotResponse({ detail }: Delivery): boolean {
  return detail !== PERHAPS_UNSENT && detail !== INTERRUPTED && detail !== HUNG_UP;
}

export const WEBHOOK_LIMITS = {
  bodyBytes: 1024 * 1024,
  nesting: 64,
  /** A log rotates at this size, and one rotated file is kept. */
  logBytes: 1024 * 1024,
  strangerLogBytes: 3 * 1024,
  receipts: 20_000,
  receiptBytes: 64 * 1024 * 1024,
  receiptSeconds: 7 * 86_400,
} as const;

/** What a bridge posts. */
export interface InboundMessage {
  chat: Chat;
  text: string;
  messageId?: string;
  /** The display name of who wrote it. */
  sender?: string;
  title?: string;
  group?: boolean;
  /** False for a message that is to be stored but not answered. */
  wantsReply?: boolean;
}

/** What a bridge gets back. The first six fields are Python Arka's. */
export interface WebhookReply {
  ok: boolean;
  exit_code: number;
  output: string;
  silent: boolean;
  source: string;
  chat_id: string;
  error?: string;
  /** Only for an owner chat: why there is no answer, for the bridge to post there. */
  notice?: string;
  duplicate?: true;
  delivery_id: string;
}

/** How a test message or a replay went, for the person who sent it. */
export interface DeliveryResult {
  id: string;
  outcome: Verdict;
  output: string;
  ms: number;
  detail?: string;
  reply_went?: Delivery['reply_went'];
}

export interface WebhookStatus {
  enabled: boolean;
  host: string;
  port: number;
  token_set: boolean;
  /** A string, and empty when there is none, as in Python Arka. */
  pid: string;
  running: boolean;
  inbox_url: string;
  health_url: string;
  pid_alive: boolean;
  /** `dead` means that it ended without cleaning up. */
  state: 'running' | 'stopped' | 'dead';
}

/** The `request_id` of the turns that a delivery belongs to. */
export function requestIdOf(delivery: Delivery): string {
  return delivery.replay_of ?? delivery.id;
}

export function inboxFolder(cache: string): string {
  return join(cache, 'webhook-inbox');
}

export function originOf(host: string, port: number): string {
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Replaces a wildcard listen address with loopback, so that the URL can be connected to. */
export function reachableUrl(url: string): string {
  return url.replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:');
}
