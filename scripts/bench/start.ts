import { touchAll } from './data.ts';
import { type Bench, besideNode, median, milliseconds, repeat, upTo10k } from './report.ts';
import { dashboardOf, FIRST_FRAME, withScreen } from './screen.ts';

function firstFrame({ home, scaled }: Bench): ReturnType<typeof besideNode> {
  return besideNode(home, scaled(15), () =>
    withScreen(dashboardOf(home), async (screen) => (await screen.shownAt(FIRST_FRAME)) - screen.startedAt),
  );
}

export async function timeStart(bench: Bench): Promise<void> {
  const { home, report, scaled } = bench;
  const { ratio, text } = await firstFrame(bench);
  report.judge('First frame with data', text, {
    text: '≤ 6× at 1,000, ≤ 9× at 10,000',
    met: upTo10k(home, ratio <= (home.chats <= 1000 ? 6 : 9)),
  });

  const slowest = await repeat(scaled(3), () =>
    withScreen(dashboardOf(home), async (screen) => {
      await screen.shownAt(FIRST_FRAME);
      const times = await repeat(scaled(20), async (round) => (await screen.timeKey(round % 2 ? 'k' : 'j')).first);
      return Math.max(...times);
    }),
  );
  report.add('Other figures', 'Slowest key while the store is being read', milliseconds(median(slowest)));
}

/** No scan can stop early when every file is new. It spoils the store's times, so it comes last. */
export async function timeJustCopied(bench: Bench): Promise<void> {
  const { home, report, scaled } = bench;
  touchAll(home);
  for (const name of ['session list', 'heartbeat status']) {
    const { text } = await besideNode(home, scaled(9), async () => (await home.run(name.split(' '))).ms);
    report.add('Other figures', `Just copied: \`${name}\``, text);
  }
  report.add('Other figures', 'Just copied: first frame', (await firstFrame(bench)).text);
}
