import { createContext } from '../../src/base/context.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { storeChat } from './history.ts';
import { ARKA, withEmptyHome } from './home.ts';
import { type Bench, median, milliseconds, percentile, repeat } from './report.ts';
import { type Screen, withDashboard } from './screen.ts';

/** More than the dashboard keeps open, so that each key in the list opens one anew. */
const LONG_CHATS = 5;

async function timeLongChats({ report, scaled }: Bench, screen: Screen): Promise<void> {
  const paint = async (key: string): Promise<number> => (await screen.timeKey(key)).last;
  const judge = (what: string, ms: number): void =>
    report.judge(`A transcript of 100,000 turns: ${what}`, milliseconds(ms), { text: '< 16 ms', met: ms < 16 });

  const opens = await repeat(scaled(5), async () => {
    const down = await repeat(LONG_CHATS, () => paint('j'));
    await paint('g');
    return down;
  });
  judge('opening it', median(opens.flat()));

  await screen.timeKey('G', 'enter');
  judge('a page up, p95', percentile(await repeat(scaled(100), () => paint('pageup')), 0.95));
  judge('a line up, p95', percentile(await repeat(scaled(60), () => paint('k')), 0.95));
  judge('the first jump to its start', await paint('g'));
  judge('a page down from there, p95', percentile(await repeat(scaled(60), () => paint('pagedown')), 0.95));
}

/** In a home of its own, so that no other part meets these chats. */
export async function timeTranscript(bench: Bench): Promise<void> {
  await withEmptyHome(async (home) => {
    const context = createContext(home.env, ARKA);
    for (let seed = 1; seed <= LONG_CHATS; seed++) await storeChat(context, chatOf('long', `${seed}`), 100_000, seed);
    await storeTurn(context, chatOf('cli', 'short'), { role: 'user', text: 'Hello' });
    await withDashboard(home, (screen) => timeLongChats(bench, screen));
  });
}
