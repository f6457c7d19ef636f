import { join, resolve } from 'node:path';
import type { Home } from '../helpers/home.ts';

interface Trip {
  /** The word after `arka` of the process that gets the signal. */
  role: string;
  /** Counts from 1. */
  step: number;
  /** Counts only the calls of this `fs` function. */
  only?: string;
  signal?: 'SIGKILL' | 'SIGSTOP';
  /** The file in the home that lists the signals sent. */
  log: string;
}

/** Options for `home.run` that arm tripwire.cjs. */
export function tripwire(home: Home, { log, ...trip }: Trip) {
  const TRIPWIRE = JSON.stringify({ signal: 'SIGKILL', log: join(home.root, log), ...trip });
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(resolve('test/survival/tripwire.cjs'))}`, TRIPWIRE } };
}

export function trips(home: Home, log: string): { at: string; holdsLock: boolean }[] {
  const lines = home.has(log) ? home.read(log).split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
