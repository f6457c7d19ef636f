import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../../src/base/wait.ts';
import { storeRun } from './data.ts';
import { STREAMING } from './engines.ts';
import { withLazygit } from './lazygit.ts';
import { type Bench, median, milliseconds, percentile, repeat } from './report.ts';
import { type Screen, withDashboard } from './screen.ts';

const LARGE_LOG_CHARS = 50 * 1024 * 1024;

/** Moves down a list and back. Each key shows another item in full: a transcript, or a commit's diff. */
async function moveThrough(screen: Screen, rows: number, keys: number): Promise<{ first: number; last: number }> {
  const times = await repeat(keys, (round) => screen.timeKey(Math.floor(round / rows) % 2 ? 'k' : 'j'));
  return { first: median(times.map(({ first }) => first)), last: median(times.map(({ last }) => last)) };
}

export async function timeKeys({ home, report, scaled }: Bench): Promise<void> {
  const move = (screen: Screen): ReturnType<typeof moveThrough> =>
    moveThrough(screen, Math.min(40, home.chats - 1), scaled(80));
  const ours = await withDashboard(home, move);
  const theirs = await withLazygit(home, move);
  for (const [moment, name] of [
    ['first', 'first byte'],
    ['last', 'finished paint'],
  ] as const) {
    const met = theirs && ours[moment] <= theirs[moment] / 2;
    report.judge(`Key to ${name}`, milliseconds(ours[moment]), { text: "≤ half of lazygit's", met });
    if (theirs) report.add('Other figures', `lazygit: key to ${name}`, milliseconds(theirs[moment]));
  }
}

/** Three runs print at once, and the keys move between them on a large screen. */
export async function timeStreams({ home, report, scaled }: Bench): Promise<void> {
  const measure = async (screen: Screen): Promise<void> => {
    const { terminal } = screen;
    const ids = await repeat(3, (run) => home.spawnRun(`Stream ${run}`, STREAMING));
    const titleOf = (row: number): string => `Sub-agent ${ids[2 - row]}`;
    await screen.shownAt('3/3 running');
    terminal.press('2', 'g');
    await screen.shownAt(titleOf(0));

    const delays = await repeat(scaled(25), () => screen.ageOfNextStamp());
    const delay = percentile(delays, 0.95);
    report.judge("A run's output to paint, p95", milliseconds(delay), { text: '≤ 100 ms', met: delay <= 100 });

    const keys = await repeat(scaled(200), async (round) => {
      // An uneven pause, so that keys do not fall in step with the frames.
      await sleep(25 + ((round * 7) % 33));
      const row = [1, 2, 1, 0][round % 4] as number;
      return screen.timeUntil(() => terminal.press(round % 4 < 2 ? 'j' : 'k'), titleOf(row));
    });
    const p95 = percentile(keys, 0.95);
    report.judge('Key to paint at 200×60 while three runs stream, p95', milliseconds(p95), {
      text: '< 16 ms',
      met: p95 < 16,
    });
  };
  await withDashboard(home, measure, { columns: 200, rows: 60 });
}

export async function timeLargeLog({ home, report, scaled }: Bench): Promise<void> {
  const id = storeRun(home, 5000, Date.now() / 1000 + 60, LARGE_LOG_CHARS);
  await withDashboard(home, async (screen) => {
    const add = (what: string, times: { last: number }[]): void =>
      report.add('Other figures', `50 MB log: ${what}`, milliseconds(median(times.map(({ last }) => last))));
    add('open', [await screen.timeKey('2')]);
    await screen.shownAt(`Sub-agent ${id}`);
    await screen.timeKey('right');
    add('a page up', await repeat(scaled(30), () => screen.timeKey('pageup')));
    add('to the top or the end', await repeat(scaled(10), (round) => screen.timeKey(round % 2 ? 'G' : 'g')));
  });
  for (const kind of ['json', 'log']) rmSync(join(home.subagents, `${id}.${kind}`));
}
