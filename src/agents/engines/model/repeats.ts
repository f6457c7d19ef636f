import { fingerprint } from '../../../base/text.ts';
import { EngineFailure } from '../engine.ts';

const WARN_AT = 3;
const STOP_AT = 8;
const WARNING = '\n[You have made this call before, with the same result. Do something else, or say what stops you.]';

/** Detects a model that is looping: the same calls with the same results, and nothing new in between. */
export class Repeats {
  readonly #seen = new Set<string>();
  /** How often each known call has come since the last new one. */
  readonly #counts = new Map<string, number>();
  #stuckOn: string | undefined;

  /** Records a call, and returns a warning to append to its output, or an empty string. */
  add(name: string, input: unknown, output: string): string {
    const mark = fingerprint(JSON.stringify([name, input, output]));
    if (!this.#seen.has(mark)) this.progress();
    this.#seen.add(mark);
    const count = (this.#counts.get(mark) ?? 0) + 1;
    this.#counts.set(mark, count);
    if (count >= STOP_AT) this.#stuckOn = name;
    return count >= WARN_AT ? WARNING : '';
  }

  progress(): void {
    this.#counts.clear();
    this.#stuckOn = undefined;
  }

  throwIfStuck(): void {
    if (this.#stuckOn === undefined) return;
    throw new EngineFailure(
      `the model made the same ${this.#stuckOn} call ${STOP_AT} times without progress. Tell it what to do instead.`,
    );
  }
}
