import { lastChars } from '../../base/text.ts';

/** Output is shown almost as it comes. After FAST_CHARS it is only sampled, to keep the log small. */
const FAST = { everyMs: 100, chars: 4000 };
const SLOW = { everyMs: 2000, chars: 500 };
const FAST_CHARS = 32_000;

/** Passes a running command's output on in batches, leaving out the older part of one that is too large. */
export class LiveOutput {
  #waiting = '';
  #cut = false;
  #shown = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly show: (text: string) => void) {}

  add(text: string): void {
    const { everyMs, chars } = this.#shown < FAST_CHARS ? FAST : SLOW;
    const all = this.#waiting + text;
    this.#waiting = lastChars(all, chars);
    this.#cut ||= this.#waiting !== all;
    this.#timer ??= setTimeout(() => this.flush(), everyMs);
  }

  flush(): void {
    const text = this.#cut ? `\n[…]\n${this.#waiting}` : this.#waiting;
    this.stop();
    this.#shown += text.length;
    if (text) this.show(text);
  }

  /** Drops what is waiting, as the result is about to show it. */
  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#waiting = '';
    this.#cut = false;
  }
}
