import type { Overview } from '../../../app/overview/overview.ts';
import { chatOf } from '../../../chats/chat.ts';
import type { Turn } from '../../../chats/turn.ts';
import { type Delivery, requestIdOf } from '../../../webhook/webhook.ts';
import { listIn, selectedIn } from '../../list.ts';
import type { Pane } from '../../pane.ts';
import { type Link, onEnter } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { toChat } from '../sessions/list.ts';
import { WEBHOOK_KEYS } from './keys.ts';
import { deliveryList } from './list.ts';
import { webhookPage } from './page.ts';
import { type Guests, keepGuests, requestGuests } from './server.ts';

function fromDelivery(overview: Overview, delivery: Delivery | undefined): Link | undefined {
  if (delivery?.channel === undefined || !['answered', 'silent', 'duplicate', 'failed'].includes(delivery.outcome))
    return undefined;
  const link = toChat(overview, chatOf(delivery.channel, delivery.chat_id));
  const turn = ({ request_id, role }: Turn): boolean => role === 'user' && request_id === requestIdOf(delivery);
  return link && { ...link, label: 'its turn', turn };
}

export const webhookPane: Pane<Store> = {
  list: deliveryList,
  detail: {
    read: keepGuests,
    page: (s, look, guests: Guests | undefined) => webhookPage(selectedIn(s, deliveryList), look, 'replay', guests),
  },
  onShown: requestGuests,
  bindings: WEBHOOK_KEYS,
  command: 'arka webhook log',
  link: ({ overview, lists }) => onEnter(fromDelivery(overview, listIn(lists, deliveryList).selected)),
  textToCopy: ({ scene }) => selectedIn(scene, deliveryList)?.text,
};
