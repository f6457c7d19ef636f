import type { IncomingMessage } from 'node:http';
import type { Context } from '../../base/context.ts';
import { explain, Refusal } from '../../base/refusal.ts';
import { randomId } from '../../base/text.ts';
import { deliverMessage, type Message } from '../inbox/deliver-message.ts';
import type { Inbox } from '../inbox/inbox.ts';
import { recordDelivery } from '../record-delivery.ts';
import { failedMessage } from '../replay-delivery.ts';
import { webhookHealth } from '../webhook-status.ts';
import { tokenFault } from './authorise.ts';
import type { Exchange, Reply } from './exchange.ts';
import { acknowledge, fetchOutbox, reportUnsent } from './outbox-routes.ts';
import { BadRequest, messageIn, readFields, textField } from './read-request.ts';
import type { StrangerLog } from './stranger-log.ts';

/** What the requests to one server share. */
export interface Serving {
  context(): Context;
  inbox: Inbox;
  strangers: StrangerLog;
  /** Aborts when the server is told to stop. */
  stopping: AbortSignal;
}

const INBOX_PATHS = ['/v1/inbox', '/v1/webhook', '/v1/agent'];
const REPLAY_PATH = '/v1/replay';

const refusal = (status: number, error: string): Reply => ({ status, body: { ok: false, error } });

async function messageAt(context: Context, path: string, request: IncomingMessage): Promise<Message> {
  if (request.method !== 'POST' || !(INBOX_PATHS.includes(path) || path === REPLAY_PATH)) {
    throw new BadRequest(404, 'not found', `not found: ${request.method} ${path}`);
  }
  const fields = await readFields(request);
  if (path !== REPLAY_PATH) return messageIn(fields, request);
  try {
    return failedMessage(context, textField(fields, 'id') ?? '');
  } catch (error) {
    throw error instanceof Refusal ? new BadRequest(error.code === 'not_found' ? 404 : 409, error.message) : error;
  }
}

async function route(context: Context, path: string, exchange: Exchange, serving: Serving): Promise<Reply> {
  const { request } = exchange;
  const call = `${request.method} ${path}`;
  if (call === 'GET /v1/outbox') return { status: 200, body: await fetchOutbox(context, request, serving.stopping) };
  if (call === 'POST /v1/outbox/ack') return { status: 200, body: await acknowledge(context, request) };
  if (call === 'POST /v1/outbox/unsent') return { status: 200, body: await reportUnsent(context, request) };
  const message = await messageAt(context, path, request);
  const bridge = path === REPLAY_PATH ? undefined : exchange;
  const { delivery, body, retryAfter } = await deliverMessage(context, serving.inbox, message, bridge);
  return { status: delivery.status, body, retryAfter };
}

/** Answers one request. The checks are Python Arka's, in the same order, so that bridges see the same statuses. */
export async function replyTo(exchange: Exchange, serving: Serving): Promise<Reply> {
  const { request } = exchange;
  const started = Date.now();
  const context = serving.context();
  const path = (request.url ?? '').replace(/\/?(\?.*)?$/, '');
  try {
    if (path === '/v1/health' && (request.method === 'GET' || request.method === 'HEAD')) {
      return { status: 200, body: webhookHealth(context) };
    }
    const fault = tokenFault(request.headers, context.settings);
    if (fault) {
      const isBridge = request.method === 'POST' || path === '/v1/outbox';
      const reply = isBridge ? refusal(401, 'unauthorized — set WEBHOOK_TOKEN') : refusal(404, 'not found');
      // Nothing from an unauthorised request is logged, not even its path.
      await serving.strangers.note(reply.status, `${fault} (${request.method} from ${request.socket.remoteAddress})`);
      return reply;
    }
    return await route(context, path, exchange, serving);
  } catch (error) {
    const bad = error instanceof BadRequest ? error : undefined;
    const { status, message, detail } = bad ?? new BadRequest(500, 'internal error', explain(error).message);
    const outcome = bad ? 'rejected' : 'failed';
    await recordDelivery(context, { id: randomId(), outcome, status, ms: Date.now() - started, detail });
    return refusal(status, message);
  }
}
