import type { Context } from '../../base/context.ts';
import { plural, randomId } from '../../base/text.ts';
import { recordDelivery } from '../record-delivery.ts';

const WINDOW_MS = 60_000;
const LINES_PER_WINDOW = 10;

/** Logs requests that lack the token. Past a few in a minute, the rest share one line. */
export class StrangerLog {
  #seen = 0;
  #window: NodeJS.Timeout | undefined;

  constructor(private readonly context: () => Context) {}

  async note(status: number, detail: string): Promise<void> {
    this.#window ??= setTimeout(() => void this.flush(), WINDOW_MS).unref();
    if (++this.#seen <= LINES_PER_WINDOW) await this.#write(status, detail);
  }

  async flush(): Promise<void> {
    const count = this.#seen - LINES_PER_WINDOW;
    clearTimeout(this.#window);
    this.#window = undefined;
    this.#seen = 0;
    if (count > 0) await this.#write(401, `${plural(count, 'more request')} within a minute`, count);
  }

  #write(status: number, detail: string, count?: number): Promise<unknown> {
    return recordDelivery(this.context(), { id: randomId(), outcome: 'unauthorised', status, ms: 0, detail, count });
  }
}
