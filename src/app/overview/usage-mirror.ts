import { dailyBudget } from '../../agents/usage/budget.ts';
import { chatIds, idIn } from '../../agents/usage/chat-names.ts';
import { dayOf, recordedDays, usageFolder } from '../../agents/usage/ledger.ts';
import type { Sum } from '../../agents/usage/sums.ts';
import { ALL_TIME, Tally } from '../../agents/usage/tally.ts';
import type { Context } from '../../base/context.ts';
import type { Chat } from '../../chats/chat.ts';

/** A sum is undefined when there was no call, and until it has been read. */
export interface UsageView {
  today?: Sum;
  dailyBudget?: number;
  ofChat(chat: Chat): Sum | undefined;
  ofRun(id: string): Sum | undefined;
}

/** Keeps the sums that the dashboard shows, and reads only what is logged after them. Writes nothing. */
export class UsageMirror {
  view: UsageView = { ofChat: () => undefined, ofRun: () => undefined };
  #today: Tally | undefined;
  #allTime: { chats: Tally; runs: Tally } | undefined;
  #stamp = '';

  /** `today` skips the all-time sums, which the first frame does not need. */
  read({ settings, now }: Context, how: 'today' | 'all'): void {
    const folder = usageFolder(settings.paths);
    const day = dayOf(now());
    if (this.#today?.folder !== folder) this.#allTime = undefined;
    if (this.#today?.folder !== folder || this.#today.period !== day) this.#today = new Tally(folder, day, 'day');
    if (how === 'all') {
      this.#allTime ??= { chats: new Tally(folder, ALL_TIME, 'chat'), runs: new Tally(folder, ALL_TIME, 'run') };
    }
    const { chats, runs } = this.#allTime ?? {};
    const days = chats ? recordedDays(folder) : [day];
    const hasGrown = [this.#today, chats, runs].map((tally) => tally?.catchUp(days)).includes(true);
    const ids = chats && chatIds(folder);
    const budget = dailyBudget(settings);
    const stamp = [folder, day, ids?.size, budget].join();
    if (!hasGrown && stamp === this.#stamp) return;
    this.#stamp = stamp;
    this.view = {
      today: this.#today.sums.get(day),
      dailyBudget: budget,
      ofChat: (chat): Sum | undefined => {
        const id = ids && idIn(ids, chat);
        return id ? chats?.sums.get(id) : undefined;
      },
      ofRun: (id): Sum | undefined => runs?.sums.get(id),
    };
  }
}
