import { BINDINGS } from '../../src/dashboard/parts.ts';
import type { Expectation } from '../../test/helpers/terminal.ts';
import { clock } from './home.ts';
import type { Screen } from './screen.ts';

export const KEYS = new Map(BINDINGS.map(({ id, keys }) => [id, keys[0] as string]));

/** Takes actions on a dashboard, and notes how long each took. */
export class Hand {
  constructor(
    readonly screen: Screen,
    private readonly note: (id: string, ms: number) => void,
  ) {}

  /** Actions that only change the view, each to its finished paint. */
  async view(...ids: string[]): Promise<void> {
    for (const id of ids) this.note(id, (await this.screen.timeKey(KEYS.get(id) as string)).last);
  }

  /** An action that does work, from the last key of its form or question until `outcome` shows. */
  async work(id: string, typed: string, outcome: Expectation): Promise<void> {
    const keys = [KEYS.get(id) as string, ...typed];
    const last = keys.pop() as string;
    if (keys.length > 0) await this.screen.timeKey(...keys);
    this.note(id, await this.screen.timeUntil(() => this.screen.terminal.press(last), outcome));
  }

  async goTo(pane: string, expected: Expectation): Promise<void> {
    this.screen.terminal.press(pane, 'g');
    await this.screen.shownAt(expected);
  }

  async quit(): Promise<void> {
    const start = clock();
    this.screen.terminal.press(KEYS.get('quit') as string);
    await this.screen.terminal.exited;
    this.note('quit', clock() - start);
  }
}
