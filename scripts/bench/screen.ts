import { plural } from '../../src/base/text.ts';
import { sleep } from '../../src/base/wait.ts';
import { type Expectation, openTerminal, type Terminal, type TerminalOptions } from '../../test/helpers/terminal.ts';
import { ARKA, clock, type Home } from './home.ts';
import { cpuSeconds } from './resources.ts';

const QUIET_MS = 60;
const PATIENCE_MS = 60_000;
const IDLE_SHARE = 0.1;

/** A program on a pty, with the time at which each piece of its output arrived. */
export class Screen {
  readonly terminal: Terminal;
  readonly startedAt: number;
  #arrivals: number[] = [];

  constructor(options: TerminalOptions) {
    this.terminal = openTerminal({ ...options, onOutput: (): void => void this.#arrivals.push(clock()) });
    this.startedAt = clock();
  }

  /** When the output that completed `expected` arrived. */
  async shownAt(expected: Expectation): Promise<number> {
    await this.terminal.waitFor(expected, PATIENCE_MS);
    return this.#arrivals.at(-1) ?? Number.NaN;
  }

  /** From the end of `cause` until `expected` is on the screen. */
  async timeUntil(cause: () => void, expected: Expectation): Promise<number> {
    this.#arrivals = [];
    cause();
    const start = clock();
    const ms = (await this.shownAt(expected)) - start;
    if (Number.isNaN(ms)) throw new Error(`${expected} was on the screen already:\n${this.terminal.screen()}`);
    return ms;
  }

  /** From a key to the first byte of output, and to the last before the program falls quiet. */
  async timeKey(...keys: string[]): Promise<{ first: number; last: number }> {
    this.#arrivals = [];
    const start = clock();
    this.terminal.press(...keys);
    await this.shownAt(() => this.#arrivals.length > 0);
    for (let seen = 0; seen < this.#arrivals.length; await sleep(QUIET_MS)) seen = this.#arrivals.length;
    // The terminal holds back a key that comes soon after an Escape, which would count against that key.
    if (keys.includes('escape')) await sleep(QUIET_MS * 2);
    return { first: (this.#arrivals[0] ?? 0) - start, last: (this.#arrivals.at(-1) ?? 0) - start };
  }

  /** For text that gives the time at which it was made, as `At 1700000000000.`: how old the next is when it shows. */
  async ageOfNextStamp(): Promise<number> {
    const newest = (shown: string): number => Number([...shown.matchAll(/At (\d{13})\./g)].at(-1)?.[1] ?? 0);
    const before = newest(this.terminal.screen());
    return (await this.shownAt((shown) => newest(shown) > before)) - newest(this.terminal.screen());
  }

  /** Resolves once the program has all but stopped computing, as when it has read the whole store. */
  async untilIdle(): Promise<void> {
    for (const end = clock() + PATIENCE_MS; clock() < end; ) {
      const before = cpuSeconds(this.terminal.pid);
      await sleep(400);
      if (cpuSeconds(this.terminal.pid) - before < IDLE_SHARE * 0.4) return;
    }
    throw new Error('The program never came to rest.');
  }
}

export async function withScreen<T>(options: TerminalOptions, use: (screen: Screen) => Promise<T>): Promise<T> {
  const screen = new Screen(options);
  try {
    return await use(screen);
  } finally {
    await screen.terminal.close();
  }
}

type Size = Pick<TerminalOptions, 'columns' | 'rows'>;

export function dashboardOf(home: Home, size: Size = {}): TerminalOptions {
  return { command: process.execPath, args: [ARKA, 'tui'], env: home.env, cwd: home.root, ...size };
}

/** A selected chat, and a transcript beside it. */
export const FIRST_FRAME = /▸ +\S[\s\S]* (user|assistant) · /;

export const sessionCount = (count: number): string => ` ${plural(count, 'session')} `;

/** The dashboard, once it has read the whole store. */
export function withDashboard<T>(home: Home, use: (screen: Screen) => Promise<T>, size?: Size): Promise<T> {
  return withScreen(dashboardOf(home, size), async (screen) => {
    await screen.shownAt('Sessions');
    await screen.untilIdle();
    return use(screen);
  });
}
