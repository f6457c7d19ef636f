import { Refusal } from '../../../base/refusal.ts';
import type { Delivery, DeliveryResult } from '../../../webhook/webhook.ts';
import { confirm, openForm } from '../../actions/dialogs.ts';
import { select } from '../../actions/navigation.ts';
import { refreshed, stopWords } from '../../actions/services.ts';
import { textField } from '../../input/form.ts';
import { selectedIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { deliveryList } from './list.ts';

// Operations that bring in large libraries are imported on first use, to keep the first frame fast.

export async function startWebhook(store: Store): Promise<string> {
  const control = await import('../../../webhook/control-webhook.ts');
  const { url } = await control.startWebhook(store.context);
  return refreshed(store, `The webhook is listening at ${url}`);
}

export function toggleWebhook(store: Store): void {
  store.live.refresh();
  const { webhook, settings } = store.scene.overview;
  const stop = async (): Promise<string> => {
    const { stopWebhook } = await import('../../../webhook/control-webhook.ts');
    return refreshed(store, stopWords('The webhook', await stopWebhook(store.context)));
  };
  const setUp = async (): Promise<string> => {
    const { initWebhook } = await import('../../../webhook/init-webhook.ts');
    await initWebhook(store.context);
    store.live.refresh();
    return startWebhook(store);
  };
  const offer = `The webhook needs WEBHOOK_ENABLED=1 and a token. Save both in ${settings.config}/.env and start it?`;
  if (webhook.state === 'running')
    confirm(store, `Stop the webhook (pid ${webhook.pid})? Bots get no replies until it is on again.`, stop);
  else if (webhook.ready) store.perform(() => startWebhook(store));
  else confirm(store, offer, setUp);
}

/** Reports a request's outcome. A running server finishes the request by itself, so quitting need not wait for it. */
function awaitDelivery(store: Store, send: () => Promise<DeliveryResult>): Promise<string> {
  // The token may have been changed a moment ago.
  store.live.refresh();
  const shown = send().then(({ id, outcome, detail, reply_went }) => {
    store.live.refresh();
    const delivery = store.scene.overview.deliveries.find((each) => each.id === id);
    if (delivery && store.ui.dialog?.kind !== 'confirmation') select(store, 'webhook', deliveryList.keyOf(delivery));
    const more = detail ?? (reply_went === 'outbox' && 'the reply is queued');
    const words = `The message was ${outcome === 'failed' ? 'not answered' : outcome}${more ? `: ${more}` : ''}`;
    if (!['answered', 'silent', 'duplicate'].includes(outcome)) throw new Refusal('invalid', words);
    return words;
  });
  return store.scene.overview.webhook.state === 'running'
    ? Promise.race([shown, store.operations.closing.then(() => '')])
    : shown;
}

export function testWebhook(store: Store): void {
  openForm(store, {
    name: 'turn',
    title: 'Test message to webhook:test',
    verb: 'send',
    fields: { text: textField('Hello') },
    submit: async ({ text }) => {
      const { sendTestMessage } = await import('../../../webhook/call-server.ts');
      store.perform(() => awaitDelivery(store, () => sendTestMessage(store.context, text || 'Hello')));
      return 'Waiting for the reply to the test message';
    },
  });
}

export async function replayNow(store: Store, id: string): Promise<string> {
  store.tell('Replaying…', 'info');
  const { replayDelivery } = await import('../../../webhook/replay-delivery.ts');
  return awaitDelivery(store, () => replayDelivery(store.context, id));
}

export function replaySelected(store: Store): void {
  store.perform(() => replayNow(store, (selectedIn(store.scene, deliveryList) as Delivery).id));
}
