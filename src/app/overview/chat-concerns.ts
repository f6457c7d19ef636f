import { plural, withCommas } from '../../base/text.ts';
import { chatFingerprint, chatIdentity, chatLabel } from '../../chats/chat.ts';
import { isAway } from '../../chats/outbox/bridges.ts';
import { mayHaveGoneOut, OUTBOX_LIMITS, type Outgoing, outgoingChat, whyStuck } from '../../chats/outbox/outgoing.ts';
import type { PausedChat } from '../../chats/pause.ts';
import { unansweredIn } from '../../webhook/unanswered.ts';
import { type Delivery, PERHAPS_UNSENT } from '../../webhook/webhook.ts';
import type { Overview } from './overview.ts';

const NEARLY_FULL = 0.9;

/** What needs the person in the chats that bridges serve. */
export type ChatConcern = { id: string; text: string; ts: number } & (
  | { kind: 'unanswered'; delivery: Delivery }
  /** `delivery` is the latest of `count` that one rule refused in one chat. */
  | { kind: 'refused'; delivery: Delivery; count: number }
  | { kind: 'unsent'; message: Outgoing; why: string }
  /** Something holds up a whole channel. */
  | { kind: 'bridge'; advice: string }
  /** `waiting` means that the sender's last message has had no reply. */
  | ({ kind: 'paused'; waiting: boolean } & PausedChat)
);

function unanswered({ troubles, sessions }: Overview, since: number): ChatConcern[] {
  if (!troubles.some(({ outcome }) => outcome === 'failed')) return [];
  const replies = new Map(
    sessions.filter(({ repliedAt }) => repliedAt).map(({ chat, repliedAt }) => [chatIdentity(chat), repliedAt]),
  );
  return unansweredIn(troubles, (chat) => replies.get(chatIdentity(chat)))
    .filter(({ ts }) => ts >= since)
    .map((delivery) => {
      const { id, ts, channel, chat_id, detail } = delivery;
      const text = `${detail === PERHAPS_UNSENT ? 'Perhaps no' : 'No'} reply to ${channel}:${chat_id}`;
      return { kind: 'unanswered', delivery, id: `unanswered:${id}`, text, ts };
    });
}

function refused(deliveries: readonly Delivery[], since: number): ChatConcern[] {
  const groups = new Map<string, { delivery: Delivery; count: number }>();
  for (const delivery of deliveries) {
    const { outcome, channel, chat_id, detail, ts } = delivery;
    if ((outcome !== 'blocked' && outcome !== 'rejected') || channel === undefined || ts < since) continue;
    const key = JSON.stringify([channel.toLowerCase(), chat_id, detail]);
    const group = groups.get(key) ?? { delivery, count: 0 };
    groups.set(key, { ...group, count: group.count + 1 });
  }
  return [...groups.values()].map(({ delivery, count }) => {
    const { id, ts, channel, chat_id, detail } = delivery;
    const text = `Refused ${withCommas(count)} from ${channel}:${chat_id}: ${detail}`;
    return { kind: 'refused', delivery, count, id: `refused:${id}`, text, ts };
  });
}

function unsent(message: Outgoing, now: number): ChatConcern | [] {
  const why = whyStuck(message, now);
  if (why === undefined) return [];
  const text = `${mayHaveGoneOut(message) ? 'Perhaps not' : 'Not'} sent to ${chatLabel(outgoingChat(message))}: ${why}`;
  return { kind: 'unsent', message, why, id: `unsent:${message.id}:${message.ts}`, text, ts: message.ts };
}

/** One for each channel. A bridge that only restarts is back before a message has waited this long. */
function absentBridges({ outbox, bridges }: Overview, now: number): ChatConcern[] {
  const waiting = outbox.filter((message) => whyStuck(message, now) === undefined);
  return [...new Set(waiting.map(({ channel }) => channel.toLowerCase()))].flatMap((channel) => {
    const times = waiting.filter((message) => message.channel.toLowerCase() === channel).map(({ ts }) => ts);
    const ts = Math.min(...times);
    const fetched = bridges.find((bridge) => bridge.channel === channel)?.fetched;
    if (!isAway(ts, now) || !isAway(fetched, now)) return [];
    const text = `No ${channel} bridge is fetching: ${plural(times.length, 'message')} queued`;
    const advice = 'They go out once the webhook and the bridge both run. `arka webhook outbox` lists them.';
    return { kind: 'bridge', id: `bridge:${channel}:${ts}`, text, advice, ts };
  });
}

/** With no bridge, nothing arrives, so nothing else would show that people get no answer. */
function stoppedTelegram({ stoppedBridge: pid, webhook }: Overview): ChatConcern[] {
  if (pid === undefined || webhook.state !== 'running') return [];
  const advice = '`arka webhook telegram` starts it, and `arka service install` keeps it running.';
  return [{ kind: 'bridge', id: `telegram:${pid}`, text: 'The Telegram bridge is not running', advice, ts: 0 }];
}

function fullOutbox({ outbox }: Overview): ChatConcern[] {
  const bytes = outbox.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0);
  const share = Math.max(outbox.length / OUTBOX_LIMITS.messages, bytes / OUTBOX_LIMITS.bytes);
  if (share < NEARLY_FULL) return [];
  const ts = Math.max(...outbox.map((message) => message.ts));
  const text = `The outbox is ${share < 1 ? 'nearly ' : ''}full`;
  const advice =
    'While it is full, no result, request for approval or reply of yours goes out. `arka webhook outbox` lists what waits, and `arka webhook drop --channel CHANNEL` makes room.';
  return [{ kind: 'bridge', id: `full:${ts}`, text, advice, ts }];
}

function paused({ chat, since }: PausedChat, { sessions }: Overview): ChatConcern {
  const identity = chatIdentity(chat);
  const session = sessions.find(
    (each) => each.chat.chatId.trim() === chat.chatId && chatIdentity(each.chat) === identity,
  );
  const waiting = session?.senderWroteAt !== undefined;
  const ts = Math.max(since, session?.senderWroteAt ?? since);
  const text = waiting ? `Waiting for you in paused ${chatLabel(chat)}` : `Paused: ${chatLabel(chat)}`;
  return { kind: 'paused', chat, since, waiting, id: `paused:${chatFingerprint(chat)}:${ts}`, text, ts };
}

export function chatConcerns(overview: Overview, now: number, since: number): ChatConcern[] {
  return [
    ...unanswered(overview, since),
    ...refused(overview.troubles, since),
    ...overview.outbox.flatMap((message) => unsent(message, now)),
    ...stoppedTelegram(overview),
    ...fullOutbox(overview),
    ...absentBridges(overview, now),
    ...overview.paused.map((pause) => paused(pause, overview)),
  ];
}
