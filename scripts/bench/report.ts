import type { Home } from './home.ts';

/** One measurement that `--parts` can name. */
export type Part = (bench: Bench) => Promise<void>;

export interface Bench {
  home: Home;
  report: Report;
  /** How many to take where a full run takes `full`. */
  scaled(full: number): number;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;
}

export const median = (values: number[]): number => percentile(values, 0.5);

export function number(value: number): string {
  const digits = value < 10 ? 1 : 0;
  return value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const milliseconds = (value: number): string => `${number(value)} ms`;

export async function repeat<T>(count: number, take: (round: number) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (let round = 0; round < count; round++) results.push(await take(round));
  return results;
}

interface Ratio {
  ratio: number;
  text: string;
}

/** The median time, and its ratio to the median of `node -e 0`. */
export function againstNode(pairs: { ms: number; bare: number }[]): Ratio {
  const ms = median(pairs.map((pair) => pair.ms));
  const ratio = ms / median(pairs.map((pair) => pair.bare));
  return { ratio, text: `${milliseconds(ms)}, ${ratio.toFixed(ratio < 10 ? 1 : 0)}×` };
}

/** Runs `node -e 0` before each round, so that both meet the same load. */
export async function besideNode(home: Home, rounds: number, take: () => Promise<number>): Promise<Ratio> {
  return againstNode(await repeat(rounds, async () => ({ bare: await home.bareNode(), ms: await take() })));
}

export interface Target {
  text: string;
  /** Undefined at a size that the target says nothing about. */
  met: boolean | undefined;
}

/** No target is set for a larger store. */
export const upTo10k = (home: Home, met: boolean): Target['met'] => (home.chats <= 10_000 ? met : undefined);

/** Tables in Markdown, with a column for each size. A figure that has a target goes in the first, and no other. */
export class Report {
  readonly #tables = new Map<string, Map<string, Map<number, string>>>([['Targets', new Map()]]);
  readonly #targets = new Map<string, { text: string; verdicts: boolean[] }>();
  readonly #sizes: number[] = [];

  /** The figures that follow are for this many chats. */
  beginSize(chats: number): void {
    this.#sizes.push(chats);
  }

  add(table: string, what: string, figure: string): void {
    const rows = this.#tables.get(table) ?? new Map();
    this.#tables.set(table, rows.set(what, (rows.get(what) ?? new Map()).set(this.#sizes.at(-1), figure)));
  }

  judge(what: string, figure: string, { text, met }: Target): void {
    this.add('Targets', what, met === false ? `**${figure}**` : figure);
    const verdicts = this.#targets.get(what)?.verdicts ?? [];
    this.#targets.set(what, { text, verdicts: met === undefined ? verdicts : [...verdicts, met] });
  }

  toString(): string {
    const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
    const tables = [...this.#tables].map(([title, rows]) => {
      const judged = title === 'Targets';
      const sizes = this.#sizes.filter((size) => [...rows.values()].some((figures) => figures.has(size)));
      const head = ['What', ...sizes.map((size) => `${number(size)} chats`), ...(judged ? ['Target', 'Result'] : [])];
      const body = [...rows].map(([what, figures]) =>
        line([what, ...sizes.map((size) => figures.get(size) ?? ''), ...(judged ? this.#verdict(what) : [])]),
      );
      return [`### ${title}`, '', line(head), `|${'---|'.repeat(head.length)}`, ...body].join('\n');
    });
    return tables.join('\n\n');
  }

  #verdict(what: string): string[] {
    const { text = '', verdicts = [] } = this.#targets.get(what) ?? {};
    return [text, verdicts.length === 0 ? 'not judged' : verdicts.every(Boolean) ? 'met' : '**missed**'];
  }
}
