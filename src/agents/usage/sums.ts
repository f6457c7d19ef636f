import type { Entry } from './ledger.ts';

export const GROUPINGS = ['day', 'chat', 'run', 'routine', 'model'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** `unknown` counts the calls whose cost is not in `cost`. */
const FIELDS = ['calls', 'failed', 'unknown', 'input', 'output', 'cached', 'cost', 'guess'] as const;
const WIDTH = FIELDS.length;
/** Money is kept in whole billionths of a dollar, so that a sum does not depend on the order of adding. */
const NANO = 1e9;

export type Sum = Record<(typeof FIELDS)[number], number>;

const count = (value: unknown): number => (typeof value === 'number' && value > 0 && value < 1e15 ? value : 0);
const text = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Sums by key, stored as one flat array, which loads several times faster than an object for each key. */
export class Sums {
  #places: Map<string, number> | undefined;

  constructor(
    readonly keys: string[] = [],
    readonly numbers: number[] = [],
  ) {
    if (numbers.length !== keys.length * WIDTH) throw new Error('the sums do not match their keys');
  }

  get(key: string): Sum | undefined {
    const place = this.#placesByKey().get(key);
    return place === undefined ? undefined : this.at(place);
  }

  at(place: number): Sum {
    const [calls = 0, failed = 0, unknown = 0, input = 0, output = 0, cached = 0, cost = 0, guess = 0] =
      this.numbers.slice(place * WIDTH, (place + 1) * WIDTH);
    return { calls, failed, unknown, input, output, cached, cost: cost / NANO, guess: guess / NANO };
  }

  /** One field of each key, in its stored unit. */
  column(field: keyof Sum): number[] {
    const offset = FIELDS.indexOf(field);
    return this.keys.map((_, place) => this.numbers[place * WIDTH + offset] ?? 0);
  }

  /** Adds all of `other`, with its keys mapped by `rename`. */
  merge(other: Sums, rename: (key: string) => string = String): this {
    other.keys.forEach((key, place) => void this.#add(rename(key), other.numbers, place * WIDTH));
    return this;
  }

  total(): Sum {
    const totals = FIELDS.map((_, field) => {
      let total = 0;
      for (let at = field; at < this.numbers.length; at += WIDTH) total += this.numbers[at] ?? 0;
      return total;
    });
    return new Sums([''], totals).at(0);
  }

  /** Adds one line of a log. Each list is in the order of FIELDS. */
  take(entry: Entry, day: string, by: Grouping): void {
    const key = by === 'day' ? day : text(entry[by]);
    const unknownAtFirst = entry.free ? 0 : 1;
    if (entry.state === 'begun') return void this.#add(key, [1, 0, unknownAtFirst]);
    const tokens = [count(entry.input), count(entry.output), count(entry.cached)];
    const guess = count(entry.guess) - count(-Number(entry.guess));
    const money = [Math.round(count(entry.cost) * NANO), Math.round(guess * NANO)];
    if (entry.state === 'part') return void this.#add(key, [0, 0, 0, ...tokens, ...money]);
    if (entry.state !== 'ended') return;
    // Undo the `begun` line, which may be under another model.
    this.#add((by === 'model' && text(entry.asked)) || key, [-1, 0, -unknownAtFirst]);
    this.#add(key, [1, entry.failed ? 1 : 0, entry.cost === undefined ? 1 : 0, ...tokens, ...money]);
  }

  #placesByKey(): Map<string, number> {
    if (this.#places) return this.#places;
    const places = new Map<string, number>();
    this.keys.forEach((key, place) => void places.set(key, place));
    this.#places = places;
    return places;
  }

  #add(key: string, from: number[], start = 0): void {
    const places = this.#placesByKey();
    const place = places.get(key) ?? this.keys.length;
    if (place === this.keys.length) places.set(key, this.keys.push(key) - 1);
    for (let field = 0, at = place * WIDTH; field < WIDTH; field++, at++) {
      this.numbers[at] = (this.numbers[at] ?? 0) + (from[start + field] ?? 0);
    }
  }
}
