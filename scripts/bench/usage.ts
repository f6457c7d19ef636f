import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dayOf, dayPath, type Entry } from '../../src/agents/usage/ledger.ts';
import { midnight, type UsageReport } from '../../src/agents/usage/report.ts';
import { GROUPINGS } from '../../src/agents/usage/sums.ts';
import { withCommas } from '../../src/base/text.ts';
import { type Bench, besideNode, milliseconds, type Ratio } from './report.ts';

const DAYS = 365;
const CHATS = 10_000;
const CALLS_PER_RUN = 10;
const CALLS_BETWEEN_LOOKS = 50;

const idOf = (index: number): string => index.toString(16).padStart(10, '0');

/** Half of the calls are chats', spread evenly, which is the worst case for sums by month. The rest are runs'. */
function linesOf(call: number, ts: number): string {
  const run = Math.floor(call / 2 / CALLS_PER_RUN);
  const who: Partial<Entry> =
    call % 2 === 0
      ? { source: 'webhook', chat: idOf((call / 2) % CHATS) }
      : { source: 'routine', run: idOf(run), routine: `routine-${run % 20}` };
  const shared = { ts, ...who, model: `openai/model-${call % 7}` };
  const ended = { state: 'ended', ...shared, input: 4000 + (call % 997), output: call % 311, cached: 2048 };
  const cost = ((call * 7919) % 10_007) / 1e6;
  return `\n${JSON.stringify({ state: 'begun', ...shared })}\n\n${JSON.stringify({ ...ended, cost })}\n`;
}

/** `arka usage` over a year of calls. More are logged before each look, so each has some to catch up on. */
export async function judgeUsage({ home, report, scaled }: Bench): Promise<void> {
  const folder = join(home.config, 'usage');
  const [now, wanted] = [Date.now() / 1000, scaled(1_000_000)];
  let calls = 0;
  const log = (count: number, daysAgo: number): void => {
    const ts = midnight(now, daysAgo);
    appendFileSync(dayPath(folder, dayOf(ts)), Array.from({ length: count }, () => linesOf(calls++, ts)).join(''));
  };
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const names = Array.from({ length: CHATS }, (_, chat) => JSON.stringify({ id: idOf(chat), name: `slack:${chat}` }));
  writeFileSync(join(folder, 'chats.jsonl'), `${names.join('\n')}\n`);
  for (let daysAgo = DAYS - 1; daysAgo >= 0; daysAgo--) log(Math.ceil(wanted / DAYS), daysAgo);

  const size = `${withCommas(wanted)} calls`;
  const first = await home.run(['usage']);
  report.add('Other figures', `\`usage\`, ${size}, with its saved sums deleted`, milliseconds(first.ms));
  const ratios: Ratio[] = [];
  for (const line of GROUPINGS.flatMap((by) => [`usage --by ${by}`, `usage --by ${by} --since 30d`])) {
    const { total, since } = await home.json<UsageReport>(line.split(' '));
    if (!since && total.calls !== calls) throw new Error(`${line} counts ${total.calls} of ${calls} calls`);
    const ratio = await besideNode(home, scaled(9), async () => {
      log(CALLS_BETWEEN_LOOKS, 0);
      return (await home.run(line.split(' '))).ms;
    });
    report.add('Other figures', `\`${line}\`, ${size}`, ratio.text);
    ratios.push(ratio);
  }
  const slowest = ratios.reduce((a, b) => (b.ratio > a.ratio ? b : a));
  report.judge(`\`usage\` over ${size}, in its slowest grouping`, slowest.text, {
    text: '< 5×',
    met: slowest.ratio < 5,
  });
  rmSync(folder, { recursive: true });
}
