import { flushPath } from '../../base/files/files.ts';
import { flushInBackground } from '../../base/files/flush-in-background.ts';
import { explain, orUndefined } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { firstChars } from '../../base/text.ts';
import type { ChatName } from '../chat-standing.ts';
import type { EngineEvent, UsageEvent } from '../events.ts';
import { CallCost } from './call-cost.ts';
import { idForChat } from './chat-names.ts';
import { appendEntry, dayOf, dayPath, type Entry, recordedDays, type Source, usageFolder } from './ledger.ts';
import { type Callee, type Counted, calleeLabel } from './prices.ts';
import { saveSums } from './tally.ts';

const SAVE_EVERY_BYTES = 1024 * 1024;
const NAME_CHARS = 200;

/** What a call's cost is booked to. */
export interface Spender {
  source: Source;
  chat?: ChatName;
  run?: string;
  routine?: string;
}

/** What an engine tells the meter of the call that it is making. */
export interface MeteredCall {
  report(usage: UsageEvent): void;
  /** The request was rejected or never arrived, so it is not billed. */
  refused(): void;
  /** Records a guess at its cost so far, which budgets count until the real cost is known. */
  guessSoFar(): Promise<void>;
}

/** The one place where calls are recorded. Failing to record never fails the work. */
export class Meter {
  readonly #folder: string;
  #hasWarned = false;

  constructor(
    private readonly settings: Settings,
    private readonly spender: Spender,
    private readonly emit: (event: EngineEvent) => void,
  ) {
    this.#folder = usageFolder(settings.paths);
  }

  /** Records `work` as one call, however it ends. `guessTokens` is used for as long as it has reported no tokens. */
  async record<T>(
    callee: Callee,
    work: (call: MeteredCall) => Promise<T>,
    guessTokens?: () => Counted | undefined,
  ): Promise<T> {
    const { settings, spender } = this;
    const cost = new CallCost(settings, callee, guessTokens);
    const chat = spender.chat && (await idForChat(this.#folder, spender.chat).catch((error) => this.#warn(error)));
    const ts = Math.floor(Date.now() / 1000);
    const day = dayOf(ts);
    const asked = this.#label(callee);
    const shared = { ts, ...spender, chat, model: asked, free: cost.isFree || undefined };
    let isOpen = this.#write(day, { state: 'begun', ...shared });
    let failed: true | undefined;
    const add = (state: Entry['state'], facts: Partial<Entry>): void => {
      if (isOpen) this.#write(day, { state, ...shared, model: this.#label(cost.answerer), ...facts });
    };
    try {
      return await work({
        report: (usage): void => {
          cost.report(usage);
          if (usage.cost) add('part', { cost: usage.cost });
        },
        refused: () => cost.refused(),
        guessSoFar: async (): Promise<void> => {
          const guess = await cost.guessAgain();
          if (guess) add('part', { guess });
        },
      });
    } catch (error) {
      failed = true;
      throw error;
    } finally {
      const figures = await cost.finalFigures();
      add('ended', { asked: this.#label(cost.answerer) === asked ? undefined : asked, ...figures, failed });
      isOpen = false;
      await flushInBackground(dayPath(this.#folder, day)).catch((error) => this.#warn(error));
    }
  }

  #label(callee: Callee): string {
    return firstChars(masked(calleeLabel(callee), this.settings.secrets), NAME_CHARS);
  }

  #write(day: string, entry: Entry): boolean {
    try {
      const [before, after] = appendEntry(this.#folder, day, entry);
      if (before === 0) {
        flushPath(this.#folder);
        const previousDay = recordedDays(this.#folder).findLast((other) => other < day);
        if (previousDay) this.#saveSumsSoon(previousDay);
      } else if (Math.floor(before / SAVE_EVERY_BYTES) < Math.floor(after / SAVE_EVERY_BYTES)) this.#saveSumsSoon(day);
      return true;
    } catch (error) {
      this.#warn(error);
      return false;
    }
  }

  /** The sums are only a cache, so a failure is ignored. */
  #saveSumsSoon(day: string): void {
    setImmediate(() => orUndefined(() => saveSums(this.#folder, day)));
  }

  #warn(error: unknown): undefined {
    if (!this.#hasWarned) this.emit({ type: 'note', text: `Usage is not being recorded: ${explain(error).message}` });
    this.#hasWarned = true;
  }
}
