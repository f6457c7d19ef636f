import type { Overview } from '../../../app/overview/overview.ts';
import { withCommas } from '../../../base/text.ts';
import { isAway } from '../../../chats/outbox/bridges.ts';
import { waitingState } from '../../../chats/outbox/outgoing.ts';
import type { PageLook } from '../../pages/page.ts';
import type { Reading } from '../../pane.ts';
import { AsyncValue } from '../../store/async-value.ts';
import type { Store } from '../../store/store.ts';
import { ago, dotted, facts, safeLine, safeText } from '../../text/format.ts';
import { trafficLine } from './list.ts';

/** Who answers guests. It is looked up each time that the pane is entered, and when the settings change. */
export type Guests = AsyncValue<{ ok: boolean; text: string }>;

export function keepGuests(_: unknown, { previous }: Reading): Guests {
  return previous instanceof AsyncValue ? previous : new AsyncValue();
}

export function requestGuests(store: Store): void {
  const { settings } = store.context;
  (store.scene.source as Guests).request(
    JSON.stringify(settings.env),
    async () => (await import('../../../agents/who-answers-guests.ts')).whoAnswersGuests(settings),
    () => store.update(),
  );
}

function channelsOf({ bridges, outbox }: Overview): string[] {
  return [...new Set([...bridges, ...outbox].map(({ channel }) => channel.toLowerCase()))];
}

/** When a channel's bridge last fetched, and what waits for it. */
export function bridgeLine(channel: string, { overview, theme, now }: PageLook): string {
  const fetched = overview.bridges.find((bridge) => bridge.channel === channel)?.fetched;
  const when = fetched === undefined ? 'never fetched' : `fetched ${ago(fetched, now)}`;
  const states = overview.outbox.flatMap((each) =>
    each.channel.toLowerCase() === channel ? waitingState(each, now) : [],
  );
  const queued = states.filter((state) => state === 'queued').length;
  return dotted(
    theme,
    `${safeLine(channel)} ${isAway(fetched, now) ? theme.warn(when) : when}`,
    queued > 0 && `${withCommas(queued)} queued`,
    queued < states.length && theme.bad(`${withCommas(states.length - queued)} failed`),
  );
}

export function serverFacts(look: PageLook, guests: Guests | undefined): string[] {
  const { overview, theme, width, key } = look;
  const { state, pid, url, ready } = overview.webhook;
  const start = key('toggle-webhook', ready ? 'starts it.' : 'makes a token and starts it.');
  const server = {
    running: `${theme.good('● listening')}, pid ${safeLine(pid)}`,
    dead: `${theme.bad('✗ died')} without cleaning up. ${start}`,
    stopped: `○ off. ${start}`,
  }[state];
  const bridges = channelsOf(overview).map((channel) => bridgeLine(channel, look));
  const who = safeText(guests?.value?.text ?? guests?.failure ?? '').replace(/^Guests are /, '');
  return facts(theme, width, [
    ['Server', server],
    ['Inbox', safeLine(url)],
    ['Bridges', bridges.join('\n') || 'none has fetched from the outbox'],
    ['Guests', guests?.value?.ok ? who : theme.warn(who)],
    ['Traffic', overview.deliveries.length > 0 && trafficLine(look, width)],
  ]);
}
