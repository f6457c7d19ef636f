import { clock, type Home } from './home.ts';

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

export async function timed(work: () => unknown): Promise<number> {
  const started = clock();
  await work();
  return clock() - started;
}

export interface Ratio {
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

interface Row {
  figures: Map<number, string>;
  target?: string;
  verdicts: boolean[];
}

const TARGETS = 'Targets';

function markdownTable(title: string, head: string[], body: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return [`### ${title}`, '', line(head), `|${'---|'.repeat(head.length)}`, ...body.map(line)].join('\n');
}

function verdictOf({ target, verdicts }: Row): string[] {
  if (target === undefined) return [];
  return [target, verdicts.length === 0 ? 'not judged' : verdicts.every(Boolean) ? 'met' : '**missed**'];
}

/** Figures that were taken at several sizes get a column for each. The others get a table of one column. */
function tablesOf(title: string, rows: [string, Row][]): string[] {
  const judged = title === TARGETS ? ['Target', 'Result'] : [];
  const bySize = rows.filter(([, { figures }]) => figures.size > 1);
  const once = rows.filter(([, { figures }]) => figures.size === 1);
  const sizes = [...new Set(bySize.flatMap(([, { figures }]) => [...figures.keys()]))].sort((a, b) => a - b);
  const tables = [
    bySize.length > 0 &&
      markdownTable(
        `${title}, by the size of the store`,
        ['What', ...sizes.map((size) => `${number(size)} chats`), ...judged],
        bySize.map(([what, row]) => [what, ...sizes.map((size) => row.figures.get(size) ?? ''), ...verdictOf(row)]),
      ),
    once.length > 0 &&
      markdownTable(
        title,
        ['What', 'Figure', ...judged],
        once.map(([what, row]) => [what, ...row.figures.values(), ...verdictOf(row)]),
      ),
  ];
  return tables.filter((table) => table !== false);
}

/** Prints each figure as it comes, and makes Markdown tables of all. The targets, which the docs keep, come last. */
export class Report {
  readonly #tables = new Map<string, Map<string, Row>>();
  #size = 0;

  /** The figures that follow are for this many chats. */
  beginSize(chats: number): void {
    this.#size = chats;
  }

  add(table: string, what: string, figure: string): void {
    this.#row(table, what).figures.set(this.#size, figure);
    console.log(`  ${what}: ${figure}`);
  }

  judge(what: string, figure: string, { text, met }: Target): void {
    this.add(TARGETS, what, met === false ? `**${figure}**` : figure);
    const row = this.#row(TARGETS, what);
    row.target = text;
    if (met !== undefined) row.verdicts.push(met);
  }

  toString(): string {
    return [...this.#tables]
      .sort(([a], [b]) => Number(a === TARGETS) - Number(b === TARGETS))
      .flatMap(([title, rows]) => tablesOf(title, [...rows]))
      .join('\n\n');
  }

  #row(table: string, what: string): Row {
    const rows = this.#tables.get(table) ?? new Map<string, Row>();
    const row = rows.get(what) ?? { figures: new Map(), verdicts: [] };
    this.#tables.set(table, rows.set(what, row));
    return row;
  }
}
