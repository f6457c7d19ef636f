import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { json } from 'node:stream/consumers';
import type { Context } from '../base/context.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { readDeliveries } from './read-deliveries.ts';
import { type DeliveryResult, reachableUrl, type Verdict, type WebhookReply } from './webhook.ts';
import { webhookSettings } from './webhook-settings.ts';
import { webhookStatus } from './webhook-status.ts';

const RECENT_DELIVERIES = 200;

function outcomeOf(status: number | undefined, reply: Partial<WebhookReply>): Verdict {
  if (status !== 200) return status === 401 ? 'unauthorised' : status === 403 ? 'blocked' : 'rejected';
  if (!reply.ok) return 'failed';
  return reply.duplicate ? 'duplicate' : reply.silent ? 'silent' : 'answered';
}

/** Posts to the running server as a bridge would. The cause of a failure, which no bridge is told, is the log's. */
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
    // Node writes a header's characters as single bytes.
    const authorization = Buffer.from(`Bearer ${token}`).toString('latin1');
    const headers = { authorization, 'content-type': 'application/json', 'content-length': bytes.length };
    const outgoing = request(new URL(path, reachableUrl(inbox_url)), { method: 'POST', headers, agent: false, signal });
    const [response] = (await once(outgoing.end(bytes), 'response')) as [IncomingMessage];
    const reply = (await json(response)) as Partial<WebhookReply>;
    const logged = readDeliveries(context, RECENT_DELIVERIES).find(({ id }) => id === reply.delivery_id);
    return {
      id: reply.delivery_id ?? '',
      outcome: logged?.outcome ?? outcomeOf(response.statusCode, reply),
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
