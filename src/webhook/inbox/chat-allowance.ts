import { chatStanding } from '../../agents/chat-standing.ts';
import type { Context } from '../../base/context.ts';
import { Refusal } from '../../base/refusal.ts';
import { plural } from '../../base/text.ts';
import { type Chat, chatIdentity } from '../../chats/chat.ts';
import { readDeliveries } from '../webhook-log.ts';
import { webhookSettings } from '../webhook-settings.ts';

const HOUR = 3600;

export class OverLimit extends Refusal {
  constructor(
    limit: number,
    readonly retryAfter: number,
  ) {
    super('busy', `this chat has had its ${plural(limit, 'answer')} for the hour`, 'WEBHOOK_CHAT_LIMIT sets that.');
  }
}

/** Counts each guest chat's answers over the last hour. It starts from the log, so a restart resets nothing. */
export class ChatAllowance {
  /** The times of each chat's answers. The chat that was answered longest ago comes first. */
  readonly #answers = new Map<string, number[]>();

  constructor(context: Context) {
    const recent = readDeliveries(context).filter(({ ts }) => context.now() - ts < HOUR);
    for (const { outcome, detail, channel, chat_id: chatId, ts } of recent.reverse()) {
      // A silent delivery has a detail only when no engine was asked.
      const calledEngine = outcome === 'answered' || (outcome === 'silent' && !detail);
      if (calledEngine && channel && chatId) this.#count(chatIdentity({ channel, chatId }), ts);
    }
  }

  /** Uses up one answer, or gives the refusal when there is none left. */
  spend(context: Context, chat: Chat): OverLimit | undefined {
    const limit = webhookSettings(context.settings).chatLimit;
    if (limit === 0 || chatStanding(context.settings, chat) === 'owner') return undefined;
    const now = context.now();
    const freesAt = (this.#answers.get(chatIdentity(chat))?.at(-limit) ?? 0) + HOUR;
    if (freesAt > now) return new OverLimit(limit, Math.min(HOUR, Math.ceil(freesAt - now)));
    this.#count(chatIdentity(chat), now);
    return undefined;
  }

  #count(identity: string, now: number): void {
    const times = this.#answers.get(identity) ?? [];
    while ((times[0] ?? now) <= now - HOUR) times.shift();
    times.push(now);
    // Move it to the end of the map, then drop from the front the chats that have been quiet for an hour.
    this.#answers.delete(identity);
    this.#answers.set(identity, times);
    for (const [oldest, itsTimes] of this.#answers) {
      if ((itsTimes.at(-1) ?? 0) > now - HOUR) break;
      this.#answers.delete(oldest);
    }
  }
}
