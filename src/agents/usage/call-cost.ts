import type { Settings } from '../../base/settings/settings.ts';
import type { UsageEvent } from '../events.ts';
import type { Entry } from './ledger.ts';
import { roundedCost } from './money.ts';
import { type Callee, type Counted, costOf, isFree } from './prices.ts';

/** Works out what one call costs, from what its engine reports. */
export class CallCost {
  readonly isFree: boolean;
  /** The model that answered, which may not be the one that was asked. */
  answerer: Callee;
  #tokens: Counted | undefined;
  /** False once the agent has given its own cost, or the call is known not to be billed. */
  #needsPricing: boolean;
  #guess = 0;

  constructor(
    private readonly settings: Settings,
    private readonly callee: Callee,
    private readonly guessTokens?: () => Counted | undefined,
  ) {
    this.isFree = isFree(settings, callee);
    this.answerer = callee;
    this.#needsPricing = !this.isFree;
  }

  report(usage: UsageEvent): void {
    this.answerer = { ...this.callee, model: usage.model ?? this.callee.model };
    if (usage.input + usage.output > 0) this.#tokens = usage;
    if (usage.cost !== undefined) this.#needsPricing = false;
  }

  refused(): void {
    if (!this.#tokens) this.#needsPricing = false;
  }

  /** Returns the difference from the last guess. The guess drops to 0 once the tokens or the cost are known. */
  async guessAgain(): Promise<number | undefined> {
    const counted = this.#needsPricing && !this.#tokens ? this.guessTokens?.() : undefined;
    const guess = counted?.input ? roundedCost((await this.#price(counted)) ?? 0) : 0;
    const change = roundedCost(guess - this.#guess);
    this.#guess = guess;
    return change || undefined;
  }

  async finalFigures(): Promise<Pick<Entry, 'input' | 'output' | 'cached' | 'cost' | 'guess'>> {
    const { input, output, cached } = this.#tokens ?? {};
    const cost = this.#needsPricing ? this.#tokens && (await this.#price(this.#tokens)) : 0;
    return { input, output, cached, cost, guess: await this.guessAgain() };
  }

  #price(counted: Counted): Promise<number | undefined> {
    const { settings, callee } = this;
    return costOf(settings, [{ ...callee, model: counted.model ?? callee.model }, callee], counted);
  }
}
