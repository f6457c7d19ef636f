import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { namesIn } from '../../src/base/files/files.ts';
import { sleep } from '../../src/base/wait.ts';
import type { Session } from '../../src/chats/session.ts';
import { makeTurn } from '../../src/chats/turn.ts';
import { chatFile, hasRareWord, RARE_WORD, sampleChat } from './data.ts';
import { clock, type Home } from './home.ts';
import { type Bench, median, milliseconds, number, repeat, upTo10k } from './report.ts';
import { cpuSeconds, residentMebibytes } from './resources.ts';
import { type Screen, sessionCount, withDashboard } from './screen.ts';

/** Replaces a chat's file whole, as Arka does, with one more turn. */
function write(home: Home, chat: Session, text: string): void {
  const now = Date.now() / 1000;
  const changed = { ...chat, turns: [...chat.turns, makeTurn('user', text, now)], last_activity: now };
  writeFileSync(`${home.root}/staged`, JSON.stringify(changed, null, 2));
  renameSync(`${home.root}/staged`, chatFile(home, chat));
}

export async function timeWrites({ home, report, scaled }: Bench): Promise<void> {
  const [selected, added] = [sampleChat(0, 0), sampleChat(home.chats, 0)];
  const count = namesIn(home.sessions, '.json').length;
  write(home, selected, 'The first');
  await withDashboard(home, async (screen) => {
    const time = async (cause: () => void, expected: string): Promise<number> => {
      await sleep(150);
      return screen.timeUntil(cause, expected);
    };
    const rounds = await repeat(scaled(15), async (round) => ({
      'a turn': await time(() => write(home, selected, `Write ${round}.`), `Write ${round}.`),
      'a new chat': await time(() => write(home, added, 'Hello'), sessionCount(count + 1)),
      'a deleted chat': await time(() => rmSync(chatFile(home, added)), sessionCount(count)),
    }));
    for (const what of ['a turn', 'a new chat', 'a deleted chat'] as const) {
      const ms = median(rounds.map((round) => round[what]));
      const target = { text: '≤ 50 ms at 10,000', met: upTo10k(home, ms <= 50) };
      report.judge(`Another process's write to paint: ${what}`, milliseconds(ms), target);
    }
  });
}

export async function timeOneSearch(screen: Screen, hits: number): Promise<{ first: number; all: number }> {
  const { terminal } = screen;
  await screen.timeKey('/');
  const start = clock();
  terminal.paste(RARE_WORD);
  const first = (await screen.shownAt(/ [1-9][\d,]* of [\d,]+/)) - start;
  const all = (await screen.shownAt(new RegExp(` ${hits.toLocaleString('en')} of [\\d,]+ `))) - start;
  await screen.timeKey('escape');
  return { first, all };
}

const rareChats = (home: Home): number =>
  Array.from({ length: home.chats }, (_, index) => index).filter(hasRareWord).length;

export async function timeSearch({ home, report, scaled }: Bench): Promise<void> {
  const times = await withDashboard(home, (screen) => repeat(scaled(5), () => timeOneSearch(screen, rareChats(home))));
  const [first, all] = [median(times.map((each) => each.first)), median(times.map((each) => each.all))];
  report.judge('Search: first hits', milliseconds(first), {
    text: '≤ 100 ms at 10,000',
    met: upTo10k(home, first <= 100),
  });
  report.judge('Search: all hits', milliseconds(all), { text: '≤ 1 s at 10,000', met: upTo10k(home, all <= 1000) });
}

/** Two dashboards side by side: one as it opens, and one on the pane that runs `ps` most often. */
export async function measureIdle({ home, report, scaled }: Bench): Promise<void> {
  const percentIdle = (pane: string): Promise<number> =>
    withDashboard(home, async ({ terminal }) => {
      terminal.press(pane);
      // V8 tidies its heap some seconds after the start.
      await sleep(scaled(15) * 1000);
      const [before, seconds] = [cpuSeconds(terminal.pid), scaled(30)];
      await sleep(seconds * 1000);
      return ((cpuSeconds(terminal.pid) - before) / seconds) * 100;
    });
  const [sessions, processes] = await Promise.all([percentIdle('1'), percentIdle('5')]);
  const judge = (what: string, percent: number): void =>
    report.judge(what, `${percent.toFixed(2)}%`, { text: '≤ 1% of a core', met: percent <= 1 });
  judge('Idle CPU, `ps` included', sessions);
  judge('Idle CPU on the Processes pane', processes);
}

export async function measureMemory({ home, report, scaled }: Bench): Promise<void> {
  await withDashboard(home, async (screen) => {
    const { terminal } = screen;
    const keys = [...'j'.repeat(scaled(200)), ...'2jjjj345h1g'];
    for (const key of keys) {
      terminal.press(key);
      await sleep(15);
    }
    await timeOneSearch(screen, rareChats(home));
    const used = residentMebibytes(terminal.pid);
    const target = { text: '≤ 110 MiB at 10,000', met: upTo10k(home, used <= 110) };
    report.judge('Memory after loading, browsing and a search', `${number(used)} MiB`, target);
    if (home.chats !== 10_000) return;

    // 2,500 writes a second at most, over 500 chats, with a key after every 50.
    const chats = Array.from({ length: 500 }, (_, index) => sampleChat(index * 10, 0));
    const samples = await repeat(10, async () => {
      for (let event = 0; event < scaled(10_000); event++) {
        write(home, chats[event % chats.length] as Session, `Event ${event}`);
        if (event % 50 > 0) continue;
        terminal.press(event % 1000 < 500 ? 'j' : 'k');
        await sleep(20);
      }
      return residentMebibytes(terminal.pid);
    });
    const [early, late] = [Math.max(...samples.slice(0, 5)), Math.max(...samples.slice(5))];
    report.judge(
      `Memory over ${number(scaled(10_000) * 10)} events: peak of each half`,
      `${number(early)}, ${number(late)} MiB`,
      { text: 'flat (within 5%)', met: late <= early * 1.05 },
    );
  });
}
