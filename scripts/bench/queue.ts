import { drainQueue } from './drain-queue.ts';
import { type Bench, number } from './report.ts';

export async function judgeQueue({ home, report, scaled }: Bench): Promise<void> {
  const count = scaled(200);
  const { seconds, kills, done, lost, mostAtOnce, outOfOrder, wronglyPosted } = await drainQueue(
    home.root,
    home.env,
    count,
  );
  const faults = `${mostAtOnce} at once, ${outOfOrder} out of order, ${wronglyPosted} not posted once`;
  report.judge(
    `${count} queued runs under a cap of 3, with random kills`,
    `${number(seconds)} s, ${kills} kills, ${done} done, ${lost} lost; ${faults}`,
    {
      text: 'In order, never above the cap, each result once',
      met: mostAtOnce <= 3 && outOfOrder + wronglyPosted === 0 && done + lost === count,
    },
  );
}
