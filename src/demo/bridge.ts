import type { Context } from '../base/context.ts';
import { sleep } from '../base/wait.ts';
import { webhookStatus } from '../webhook/webhook-status.ts';
import { CHATS } from './chats.ts';

const WAIT_SECONDS = 25;
const START_MS = 2000;
const RETRY_MS = 1000;

/** Long-polls the real outbox and acknowledges what it gets, as a chat network's bridge would. */
async function fetchOnce(context: Context, channel: string): Promise<void> {
  const { state, inbox_url } = webhookStatus(context);
  if (state !== 'running') return sleep(RETRY_MS);
  const headers = { authorization: `Bearer ${context.settings.env.WEBHOOK_TOKEN}`, 'content-type': 'application/json' };
  const offer = await fetch(new URL(`outbox?source=${channel}&wait=${WAIT_SECONDS}`, inbox_url), { headers });
  const ids = ((await offer.json()) as { messages: { id: string }[] }).messages.map(({ id }) => id);
  if (ids.length === 0) return;
  await fetch(new URL('outbox/ack', inbox_url), { method: 'POST', headers, body: JSON.stringify({ ids }) });
}

/** Never ends, and outlasts errors: the user may stop the webhook, and start it again on another port. */
export async function runBridges(context: Context): Promise<void> {
  // Loading `fetch` is slow enough to hold up the first frame.
  await sleep(START_MS);
  const channels = new Set(Object.values(CHATS).map(({ channel }) => channel));
  channels.delete(CHATS.own.channel);
  await Promise.all(
    [...channels].map(async (channel) => {
      while (true) await fetchOnce(context, channel).catch(() => sleep(RETRY_MS));
    }),
  );
}
