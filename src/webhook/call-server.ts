import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Context } from '../base/context.ts';
import { explain, Refusal } from '../base/refusal.ts';
import type { Chat } from '../chats/chat.ts';
import { type DeliveryResult, reachableUrl, type Verdict, type WebhookReply } from './webhook.ts';
import { readDeliveries } from './webhook-log.ts';
import { webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

export const TEST_CHAT: Chat = { channel: 'webhook', chatId: 'test' };

const RECENT_DELIVERIES = 200;

/** For a request that the log does not have. */
function verdictFrom(status: number | undefined, reply: Partial<WebhookReply>): Verdict {
  if (status === 401) return 'unauthorised';
  if (status === 403) return 'blocked';
  if (status !== 200) return 'rejected';
  if (!reply.ok) return 'failed';
  if (reply.duplicate) return 'duplicate';
  return reply.silent ? 'silent' : 'answered';
}

/**
 * Posts to the running server as a bridge would. A response omits the cause of a failure, so that is read from the log.
 */
export async function callServer(
  context: Context,
  path: string,
  body: object,
  signal?: AbortSignal,
): Promise<DeliveryResult> {
  const { state, inbox_url } = webhookStatus(context);
  if (state !== 'running') {
    throw new Refusal('disabled', 'the webhook is not running', 'Start it with `arka webhook serve --background`.');
  }
  const { token = '' } = webhookSettings(context.settings);
  const started = Date.now();
  try {
    const bytes = Buffer.from(JSON.stringify(body));
    // Node encodes headers as Latin-1, so convert the token's UTF-8 bytes to that.
    const authorization = Buffer.from(`Bearer ${token}`).toString('latin1');
    const headers = { authorization, 'content-type': 'application/json', 'content-length': bytes.length };
    const outgoing = request(new URL(path, reachableUrl(inbox_url)), { method: 'POST', headers, agent: false, signal });
    const [response] = (await once(outgoing.end(bytes), 'response')) as [IncomingMessage];
    const reply = (await json(response)) as Partial<WebhookReply>;
    const logged = readDeliveries(context, RECENT_DELIVERIES).find(({ id }) => id === reply.delivery_id);
    return {
      id: reply.delivery_id ?? '',
      outcome: logged?.outcome ?? verdictFrom(response.statusCode, reply),
      output: (reply.ok && reply.output) || '',
      ms: Date.now() - started,
      detail: logged?.detail ?? reply.error,
      reply_went: logged?.reply_went,
    };
  } catch (error) {
    const cause = explain(error).message;
    throw new Refusal('invalid', `no answer from ${inbox_url}: ${cause}`, 'See `arka webhook status`.');
  }
}

export function sendTestMessage(context: Context, text: string, chat: Chat = TEST_CHAT): Promise<DeliveryResult> {
  return callServer(context, '/v1/inbox', { source: chat.channel, chat_id: chat.chatId, text });
}
