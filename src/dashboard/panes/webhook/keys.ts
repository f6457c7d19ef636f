import type { BindingTable, Words } from '../../binding.ts';
import { selectedIn } from '../../list.ts';
import type { Store } from '../../store/store.ts';
import { replaySelected, testWebhook, toggleWebhook } from './actions.ts';
import { deliveryList } from './list.ts';

// biome-ignore format: one binding to a line reads as the table that it is
export const WEBHOOK_KEYS: BindingTable<Store> = {
  'toggle-webhook': { keys: ['S'], label: ({ overview }): Words => (overview.webhook.state === 'running' ? 'stop' : 'start'), help: 'Start or stop the webhook', command: 'arka webhook serve|stop', writes: true, run: toggleWebhook },
  'test-webhook': { keys: ['t'], label: 'test', help: 'Send a test message', command: 'arka webhook test', writes: true, unless: ({ overview }): Words => overview.webhook.state !== 'running' && 'The webhook is not running.', run: testWebhook },
  replay: { keys: ['r'], label: 'replay', help: 'Replay a failed request', command: 'arka webhook replay', writes: true, unless: (s): Words => selectedIn(s, deliveryList)?.outcome !== 'failed' && 'Only a failed request can be replayed.', run: replaySelected },
};
