import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { fill } from './data.ts';
import { Home } from './home.ts';
import { PARTS } from './parts.ts';
import { Report } from './report.ts';

const SIZES = [10, 1000, 10_000, 100_000];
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

try {
  for (const chats of sizes ?? SIZES) {
    const share = quick ? QUICK_SHARE : chats > 10_000 ? GROWTH_SHARE : 1;
    const home = new Home(chats);
    const interrupt = (): void => void home.remove().finally(() => process.exit(130));
    process.once('SIGINT', interrupt).once('SIGTERM', interrupt);
    report.beginSize(chats);
    try {
      await fill(home, chats);
      for (const [name, { run, only }] of Object.entries(PARTS)) {
        if (!parts.includes(name) || (!sizes && only && !only.includes(chats))) continue;
        console.error(`${Math.round(process.uptime())} s: ${name} at ${chats} chats`);
        await run({ home, report, scaled: (full): number => Math.ceil(full * share) });
        await home.settle();
      }
    } finally {
      process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
      await home.remove();
    }
  }
} finally {
  console.log(String(report));
}
