import { DELIVERIES_SHOWN } from '../../../app/overview/overview.ts';
import type { Delivery } from '../../../webhook/webhook.ts';
import type { Look, PaneList } from '../../list.ts';
import type { Link } from '../../situation.ts';
import { barChart, histogram } from '../../text/charts.ts';
import { age, safeLine } from '../../text/format.ts';
import type { Theme } from '../../text/theme.ts';
import { textWidth } from '../../text/width.ts';

const HOUR = 3600;
/** A pane this wide gives the messages a column of their own. */
const WIDE = 62;

const OUTCOMES: Record<Delivery['outcome'], [glyph: string, tone: 'good' | 'muted' | 'warn' | 'bad']> = {
  answered: ['✓', 'good'],
  silent: ['∅', 'muted'],
  duplicate: ['↻', 'muted'],
  blocked: ['⊘', 'warn'],
  unauthorised: ['⊘', 'warn'],
  rejected: ['⊘', 'warn'],
  failed: ['✗', 'bad'],
};

export function outcomeLabel({ outcome }: Delivery, theme: Theme): string {
  const [glyph, tone] = OUTCOMES[outcome] ?? OUTCOMES.rejected;
  return theme[tone](`${glyph} ${safeLine(outcome)}`);
}

export function took(milliseconds: number): string {
  return milliseconds < 1000
    ? `${Math.round(milliseconds)}ms`
    : `${(milliseconds / 1000).toFixed(milliseconds < 100_000 ? 1 : 0)}s`;
}

export function deliveryChat({ channel, chat_id }: Delivery): string {
  return channel === undefined ? '' : safeLine(`${channel}:${chat_id}`);
}

const gist = ({ detail, text }: Delivery, { theme }: Look): string => theme.muted(safeLine(detail ?? text ?? ''));

export function trafficLine({ overview, now, theme }: Look, width: number): string {
  const recent = overview.deliveries.filter(({ ts }) => now - ts < HOUR);
  const isNarrow = width < 46;
  const times = recent.map(({ ts }) => ts);
  const [chart] = barChart(histogram(times, now, HOUR, isNarrow ? 8 : 12), 1, theme);
  const troubles = (['failed', 'blocked', 'unauthorised'] as const).flatMap((outcome) => {
    const many = recent.filter((delivery) => delivery.outcome === outcome).length;
    return many > 0 ? theme[OUTCOMES[outcome][1]](`${many} ${outcome}`) : [];
  });
  const more = recent.length === overview.deliveries.length && recent.length >= DELIVERIES_SHOWN ? '+' : '';
  const total = `${recent.length}${more} ${isNarrow ? 'in 1h' : 'in the last hour'}`;
  const line = (shown: string[]): string => `${chart} ${[total, ...shown].join(', ')}`;
  while (troubles.length > 0 && textWidth(line(troubles)) > width) troubles.pop();
  return line(troubles);
}

export const deliveryList: PaneList<Delivery> = {
  id: 'webhook',
  title: 'Webhook',
  dependsOn: ({ overview }) => [overview.deliveries],
  gather: ({ overview }) => overview.deliveries,
  columns: [
    { title: 'OUTCOME', width: 11, cell: (delivery, { theme }) => outcomeLabel(delivery, theme) },
    {
      title: 'CHAT',
      width: 'fill',
      belowWidth: WIDE,
      cell: (each, look) => `${deliveryChat(each)} ${gist(each, look)}`.trim(),
    },
    { title: 'CHAT', width: 'fit', minWidth: WIDE, cell: deliveryChat },
    { title: 'MESSAGE', width: 'fill', minWidth: WIDE, cell: gist },
    { title: 'TOOK', width: 5, align: 'right', minWidth: 44, cell: ({ ms }, { theme }) => theme.muted(took(ms)) },
    { title: 'AGO', width: 3, align: 'right', cell: ({ ts }, { now, theme }) => theme.muted(age(ts, now)) },
  ],
  keyOf: ({ id, ts, outcome }) => `${id} ${ts} ${outcome}`,
  textOf: (delivery) => `${delivery.outcome} ${deliveryChat(delivery)} ${delivery.detail ?? ''} ${delivery.text ?? ''}`,
  notes: ({ overview: { webhook }, theme }) => {
    if (webhook.state === 'running') return [`● ${safeLine(webhook.url.split('/')[2] ?? '')}`, '● on'].map(theme.good);
    return [webhook.state === 'dead' ? theme.bad('✗ died') : theme.muted('○ off')];
  },
  lead: (look) => (look.overview.deliveries.length > 0 ? (width): string => trafficLine(look, width) : undefined),
  empty: ({ key, overview }) => [
    overview.webhook.state === 'running'
      ? `No requests. ${key('test-webhook', 'sends a test.')}`
      : `Not listening. ${key('toggle-webhook', 'starts it.')}`,
    'Chat bots post their messages to the webhook, and each request is listed here.',
  ],
};

export const toRequest = (delivery: Delivery): Link => ({
  label: 'request',
  pane: 'webhook',
  key: deliveryList.keyOf(delivery),
});
