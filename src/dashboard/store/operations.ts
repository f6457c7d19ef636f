import { explainInFull } from '../../base/refusal.ts';
import type { Notice } from '../state.ts';

/** Runs the asynchronous work that keys start and reports how it ends, so that quitting can wait for all of it. */
export class Operations {
  isClosing = false;
  #beginClosing = (): void => {};
  /** Resolves when the user quits, so that work which need not finish can stop early. */
  readonly closing = new Promise<void>((resolve) => {
    this.#beginClosing = resolve;
  });
  readonly #pending = new Set<Promise<void>>();
  /** Failures that came after the screen was gone. */
  readonly #lateFailures: string[] = [];

  constructor(private readonly report: (text: string, tone: Notice['tone']) => void) {}

  get isIdle(): boolean {
    return this.#pending.size === 0;
  }

  start(work: () => Promise<unknown>): void {
    const done = this.#run(work).finally(() => this.#pending.delete(done));
    this.#pending.add(done);
  }

  /** Waits for all pending work, and returns the failures that could no longer be shown. */
  async finish(): Promise<string[]> {
    this.isClosing = true;
    this.#beginClosing();
    while (!this.isIdle) await Promise.all(this.#pending);
    return this.#lateFailures;
  }

  async #run(work: () => Promise<unknown>): Promise<void> {
    try {
      const message = await work();
      if (typeof message === 'string') this.report(message, 'done');
    } catch (error) {
      const text = explainInFull(error, '\n');
      if (this.isClosing) this.#lateFailures.push(text);
      this.report(text, 'refused');
    }
  }
}
