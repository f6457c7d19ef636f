import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { withCommas } from '../../src/base/text.ts';
import { fill } from './data.ts';
import { Home } from './home.ts';
import { PARTS, SIZES } from './parts.ts';
import { type Bench, type Part, Report } from './report.ts';

/** The largest store is there to show growth, and gets this share of the samples. */
const GROWTH_SHARE = 0.15;
const QUICK_SHARE = 0.05;

const USAGE = `Usage: npm run bench -- [--sizes ${SIZES}] [--parts ${Object.keys(PARTS)}] [--quick]`;

function readOptions(): { sizes?: number[]; parts: string[]; quick?: boolean } {
  try {
    const { values } = parseArgs({
      options: { sizes: { type: 'string' }, parts: { type: 'string' }, quick: { type: 'boolean' } },
    });
    const [sizes, parts] = [values.sizes?.split(',').map(Number), values.parts?.split(',') ?? Object.keys(PARTS)];
    if (sizes?.some((size) => !Number.isInteger(size) || size < 10)) throw new Error('A size is 10 chats or more.');
    for (const part of parts) if (!Object.hasOwn(PARTS, part)) throw new Error(`No part is named "${part}".`);
    return { sizes, parts, quick: values.quick };
  } catch (error) {
    console.error(`${(error as Error).message}\n${USAGE}`);
    process.exit(2);
  }
}

const { sizes, parts, quick } = readOptions();
const report = new Report();
const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${process.platform}, Node ${process.version}`;
console.log(`${machine}. Load at the start: ${loadavg()[0]?.toFixed(1)}.\n`);

const failed: string[] = [];

/** A part that fails costs only its own figures. */
async function runPart(name: string, run: Part, bench: Bench): Promise<void> {
  const title = `${name} at ${withCommas(bench.home.chats)} chats`;
  console.log(`${Math.round(process.uptime())} s: ${title}`);
  try {
    await run(bench).finally(() => bench.home.settle());
  } catch (error) {
    failed.push(title);
    console.error(error);
  }
}

for (const chats of sizes ?? SIZES) {
  const wanted = Object.entries(PARTS).filter(
    ([name, part]) => parts.includes(name) && (sizes || part.sizes.includes(chats)),
  );
  if (wanted.length === 0) continue;
  const share = quick ? QUICK_SHARE : chats > 10_000 ? GROWTH_SHARE : 1;
  const home = new Home(chats);
  const interrupt = (): void => void home.remove().finally(() => process.exit(130));
  process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
  report.beginSize(chats);
  try {
    await fill(home, chats);
    const bench: Bench = { home, report, scaled: (full: number): number => Math.ceil(full * share) };
    for (const [name, { run }] of wanted) await runPart(name, run, bench);
  } finally {
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
    await home.remove();
  }
}

console.log(`\n${report}\n\nIt took ${Math.round(process.uptime())} s.`);
if (failed.length > 0) console.error(`These parts failed: ${failed.join(', ')}.`);
// A part that failed may have left a server or a terminal open.
process.exit(failed.length > 0 ? 1 : 0);
