import { explainInFull } from '../../base/refusal.ts';

/** A value that a page loads in the background. The page is drawn without it, and again when it arrives. */
export class AsyncValue<Value> {
  value: Value | undefined;
  /** Why there is no value. */
  failure: string | undefined;
  #asked: unknown;

  /** Reads once for each `version`. Until a new read has ended, the last value stays. */
  request(version: unknown, read: () => Promise<Value>, redraw: () => void): void {
    if (this.#asked === version) return;
    this.#asked = version;
    const settle = (value: Value | undefined, failure?: string): void => {
      if (this.#asked !== version) return;
      this.value = value;
      this.failure = failure;
      redraw();
    };
    read().then(settle, (error) => settle(undefined, explainInFull(error)));
  }
}
