import type { Context } from '../base/context.ts';
import { masked } from '../base/secrets.ts';
import { firstChars, oneLine } from '../base/text.ts';
import { type Chat, chatIdentity } from '../chats/chat.ts';
import { removeReceipts } from './inbox/receipts.ts';
import type { Delivery } from './webhook.ts';
import { appendDelivery, removeDeliveries } from './webhook-log.ts';

const PREVIEW_CHARS = 80;
const DETAIL_CHARS = 500;

export type NewDelivery = Omit<Delivery, 'ts' | 'channel' | 'chat_id'> & { chat?: Chat };

function cut(text: string, chars: number): string {
  const start = firstChars(text, chars);
  return oneLine(start) + (start.length < text.length ? '…' : '');
}

function keptText(context: Context, { outcome, text }: NewDelivery): string | undefined {
  if (!text || outcome === 'blocked' || outcome === 'unauthorised') return undefined;
  const safe = masked(text, context.settings.secrets);
  return outcome === 'failed' ? safe : cut(safe, PREVIEW_CHARS);
}

function loggedChat({ settings: { secrets } }: Context, chat: Chat): Chat {
  return { channel: masked(chat.channel, secrets), chatId: masked(chat.chatId, secrets) };
}

/** Never fails: a log that cannot be written must not cost a client its reply. */
export async function recordDelivery(context: Context, entry: NewDelivery): Promise<Delivery> {
  const { id, outcome, status, ms, detail, replay_of, reply_went, count, sender, group } = entry;
  const chat = entry.chat && loggedChat(context, entry.chat);
  const delivery: Delivery = {
    id,
    ts: context.now(),
    outcome,
    status,
    ms,
    channel: chat?.channel,
    chat_id: chat?.chatId,
    detail: detail && cut(masked(detail, context.settings.secrets), DETAIL_CHARS),
    text: keptText(context, entry),
    ...(outcome === 'failed' && { sender: sender && masked(sender, context.settings.secrets), group }),
    replay_of,
    reply_went,
    count,
  };
  await appendDelivery(context, delivery).catch(() => {});
  return delivery;
}

function isInChat(context: Context, chat: Chat): (delivery: Delivery) => boolean {
  const identity = chatIdentity(loggedChat(context, chat));
  return ({ channel, chat_id: chatId }) =>
    channel !== undefined && chatId !== undefined && chatIdentity({ channel, chatId }) === identity;
}

/** Removes the receipts and log lines from before a time, of one chat or of all. */
export async function pruneDeliveries(context: Context, before: number, chat?: Chat): Promise<void> {
  removeReceipts(context.settings.paths.cache, chat, before);
  const isMeant = chat ? isInChat(context, chat) : (): boolean => true;
  await removeDeliveries(context, (delivery) => delivery.ts < before && isMeant(delivery));
}

/** Removes a chat's receipts and log lines, and returns whether it had any. */
export async function forgetDeliveries(context: Context, chat: Chat): Promise<boolean> {
  const { cache } = context.settings.paths;
  return removeReceipts(cache, chat) + (await removeDeliveries(context, isInChat(context, chat))) > 0;
}
