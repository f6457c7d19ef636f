import { flushPath } from '../../base/files/files.ts';
import { flushInBackground } from '../../base/files/flush-in-background.ts';
import { explain } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { firstChars } from '../../base/text.ts';
import type { ChatName } from '../chat-standing.ts';
import type { EngineEvent, UsageEvent } from '../events.ts';
import { idForChat } from './chat-names.ts';
import { appendEntry, dayOf, dayPath, type Entry, recordedDays, type Source, usageFolder } from './ledger.ts';
import { type Callee, type Counted, calleeLabel, costOf, isFree } from './prices.ts';
import { saveSums } from './tally.ts';

const SAVE_EVERY_BYTES = 1024 * 1024;
const NAME_CHARS = 200;

/** On whose account an agent works. */
export interface Spender {
  source: Source;
  chat?: ChatName;
  run?: string;
  routine?: string;
}

/** What an engine tells the meter of the call that it is making. */
export interface MeteredCall {
  report(usage: UsageEvent): void;
  /** It was turned down, or never got through, and so is not billed. */
  refused(): void;
  /** Has budgets count a guess at what it has cost so far, until its real cost is known. */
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

  /** Records `work` as one call, however it ends. `guessTokens` is for as long as it has reported none. */
  async record<T>(
    callee: Callee,
    work: (call: MeteredCall) => Promise<T>,
    guessTokens?: () => Counted | undefined,
  ): Promise<T> {
    const { settings, spender } = this;
    const free = isFree(settings, callee) || undefined;
    const chat = spender.chat && (await idForChat(this.#folder, spender.chat).catch((error) => this.#warn(error)));
    const ts = Math.floor(Date.now() / 1000);
    const [day, asked] = [dayOf(ts), this.#label(callee)];
    const shared = { ts, ...spender, chat, model: asked, free };
    let isOpen = this.#write(day, { state: 'begun', ...shared });
    let answerer = callee;
    let tokens: Counted | undefined;
    /** Whether nothing is left to price: the agent gave its own figure, or the call is not billed. */
    let isSettled = free === true;
    let guessed = 0;
    let failed: true | undefined;

    const add = (state: Entry['state'], facts: Partial<Entry>): void => {
      if (isOpen) this.#write(day, { state, ...shared, model: this.#label(answerer), ...facts });
    };
    const price = (counted: Counted): Promise<number | undefined> =>
      costOf(settings, [{ ...callee, model: counted.model ?? callee.model }, callee], counted);
    /** Guesses again, and gives the change. */
    const guessAgain = async (): Promise<number | undefined> => {
      const counted = isSettled || tokens ? undefined : guessTokens?.();
      const guess = Number(((counted?.input && (await price(counted))) || 0).toFixed(9));
      const change = Number((guess - guessed).toFixed(9));
      guessed = guess;
      return change || undefined;
    };
    const call: MeteredCall = {
      report: (usage): void => {
        const { cost, input, output, model = callee.model } = usage;
        answerer = { ...callee, model };
        if (input + output > 0) tokens = usage;
        isSettled ||= cost !== undefined;
        if (cost) add('part', { cost });
      },
      refused: (): void => {
        isSettled ||= tokens === undefined;
      },
      guessSoFar: async (): Promise<void> => {
        const guess = await guessAgain();
        if (guess) add('part', { guess });
      },
    };
    try {
      return await work(call);
    } catch (error) {
      failed = true;
      throw error;
    } finally {
      const cost = isSettled ? 0 : tokens && (await price(tokens));
      const { input, output, cached } = tokens ?? {};
      const facts = { input, output, cached, cost, guess: await guessAgain(), failed };
      add('ended', { asked: this.#label(answerer) === asked ? undefined : asked, ...facts });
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
      if (before === 0) flushPath(this.#folder);
      // Sums are saved for the last day when a new one begins, and for this one each time that it has grown enough.
      const isDue = Math.floor(before / SAVE_EVERY_BYTES) < Math.floor(after / SAVE_EVERY_BYTES);
      const toSave = before === 0 ? recordedDays(this.#folder).findLast((other) => other < day) : isDue && day;
      if (toSave) setImmediate(() => this.#save(toSave));
      return true;
    } catch (error) {
      this.#warn(error);
      return false;
    }
  }

  #save(day: string): void {
    try {
      saveSums(this.#folder, day);
    } catch {
      // Whoever reads the logs is told what is wrong with them.
    }
  }

  #warn(error: unknown): undefined {
    if (!this.#hasWarned) this.emit({ type: 'note', text: `Usage is not being recorded: ${explain(error).message}` });
    this.#hasWarned = true;
  }
}
