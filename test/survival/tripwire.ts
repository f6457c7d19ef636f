import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import type { Home } from '../helpers/home.ts';
import { KILLS, report, SEED } from './scale.ts';

/** How often the tests call `untilKilled`. Each such lane gets an equal share of the kills. */
const LANES = 15;

interface Trip {
  /** The word after `arka` of the process that gets the signal. */
  role: string;
  /** Counts from 1. With 0 there is no signal, and the number of steps is written beside the log. */
  step: number;
  /** Counts only the calls of this `fs` function. */
  only?: string;
  /** Kills this long after the step instead, at whatever the process is doing by then. */
  lateMs?: number;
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

export type Round = (text: string, armed: ReturnType<typeof tripwire>) => Promise<unknown>;

/**
 * Plays rounds until the lane has had its kills, every third at a random moment. The first round is left alone, to
 * count the steps of the work. A process that finishes before its kill comes is not counted.
 */
export async function untilKilled(home: Home, name: string, role: string, round: Round) {
  const share = Math.ceil(KILLS / LANES);
  const log = `kills of ${name}`;
  const word = name.toLowerCase().replace(/\W/g, '');
  await round(`${word}0x`, tripwire(home, { role, log, step: 0 }));
  const steps = Array.from({ length: Number(home.read(`${log}.steps`)) }, (_, index) => index + 1);
  const seed = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), SEED * 10_000);
  const sample = <T>(values: fc.Arbitrary<T>) => fc.sample(fc.noBias(values), { seed, numRuns: share * 20 });
  // Shuffled, not drawn, so that each step has its kill before any has two.
  const exact = sample(fc.shuffledSubarray(steps, { minLength: steps.length })).flat();
  const timed = sample(
    fc.record({ step: fc.constantFrom(...steps), lateMs: fc.nat(20_000).map((micros) => micros / 1000) }),
  );
  for (let played = 1; played < share * 20 && trips(home, log).length < share; played++) {
    const moment = played % 3 === 2 ? timed.pop() : { step: exact.pop() };
    await round(`${word}${played}x`, tripwire(home, { role, log, ...moment }));
  }
  const kills = trips(home, log);
  expect(kills.length).toBeGreaterThanOrEqual(share);
  const count = (is) => kills.filter(is).length;
  const counts = [
    count(({ at }) => at === 'timed'),
    count(({ holdsLock }) => holdsLock),
    count(({ at }) => at === 'write'),
  ];
  report('kills', [name, kills.length, ...counts]);
}

/** Runs a command that may be killed and must not fail. Says whether it finished. */
export async function runOrDie(home: Home, args: string[], armed) {
  const { code, stderr } = await home.run(args, armed);
  // A spawn says so if its worker is already dead.
  if (code) expect(stderr).toContain('its worker ended without reporting a result');
  return code === 0;
}
