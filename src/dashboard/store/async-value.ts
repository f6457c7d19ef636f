import { explainInFull } from '../../base/refusal.ts';

/** What a page shows but cannot read at once. The page is drawn without it, and again when it has come. */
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
      [this.value, this.failure] = [value, failure];
      redraw();
    };
    read().then(settle, (error) => settle(undefined, explainInFull(error)));
  }
}
