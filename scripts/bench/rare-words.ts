import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createContext } from '../../src/base/context.ts';
import { withCommas } from '../../src/base/text.ts';
import { waitUntil } from '../../src/base/wait.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { lineOf } from '../../src/chats/history/entries.ts';
import { bytesOf, historyPath, textOf } from '../../src/chats/history/history-file.ts';
import { readyFolder } from '../../src/chats/search/index-folder.ts';
import { emptySession } from '../../src/chats/session.ts';
import { makeTurn } from '../../src/chats/turn.ts';
import { chatFile, RARE_WORD } from './data.ts';
import { ARKA, type Home, withEmptyHome } from './home.ts';
import { withMcp } from './mcp.ts';
import { type Bench, median, milliseconds, number, repeat, timed } from './report.ts';
import { SampleText } from './sample-text.ts';
import { withDashboard } from './screen.ts';
import { timeOneSearch } from './watching.ts';

const ALL_TURNS = 1_000_000;
const CHAT_COUNTS = [10, 1000, 10_000, 50_000];
const VOCABULARY = 100_000;
const WINDOW_TURNS = 40;
const TAIL_TURNS = 15;
/** By their frequency in English. */
const LETTERS = 'eeeeeeeeeeeetttttttttaaaaaaaaoooooooiiiiiiinnnnnnnsssssshhhhhhrrrrrrddddllllcccuuummwwffggyyppbvkjxqz';
const ABSENT_WORD = 'restoration';

/** Made-up words, used as unevenly as those of a language: the second half as often as the first, and so on. */
function proseWriter(): () => string {
  const sample = new SampleText(11);
  const word = (length: number): string => Array.from({ length }, () => sample.pick([...LETTERS])).join('');
  const words = Array.from({ length: VOCABULARY }, (_, rank) => word(2 + sample.below(1 + Math.log(rank + 1))));
  const next = (): string => words[Math.floor(VOCABULARY ** (sample.below(1e6) / 1e6)) - 1] as string;
  return () => `${sample.words(1, 3)} ${Array.from({ length: 5 + sample.below(40) }, next).join(' ')}.`;
}

/** As pushes leave them, but without a flush for each. Only the last turn of the oldest chat has the rare word. */
function storeChats(home: Home, chats: number, length: number): void {
  const [prose, now] = [proseWriter(), Date.now() / 1000 - 3600];
  mkdirSync(join(home.sessions, '.history'), { recursive: true });
  for (let index = 0; index < chats; index++) {
    const [chat, time] = [chatOf('slack', `${index}`), now - chats + index];
    const turns = Array.from({ length }, (_, at) => ({
      ...makeTurn(at % 2 ? 'assistant' : 'user', index === 0 && at === length - 1 ? RARE_WORD : prose(), time),
      turn_id: `${index}.${at}`,
    }));
    const lines = turns.map(lineOf);
    const [size, tail] = [bytesOf(lines.slice(0, -TAIL_TURNS)), lines.slice(-TAIL_TURNS)];
    const history = { size, tail, turns: length, current: length, undoable: 0 };
    const session = { ...emptySession(chat, `slack:${index}`, time), turns: turns.slice(-WINDOW_TURNS), history };
    writeFileSync(historyPath(home.sessions, chat), textOf(lines));
    writeFileSync(chatFile(home, session), JSON.stringify(session, null, 2));
  }
}

export async function timeFirstHit(home: Home, word: string): Promise<number> {
  const child = spawn(process.execPath, [ARKA, 'session', 'search', word], {
    env: home.env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const ms = await timed(() => once(child.stdout, 'data'));
  child.kill();
  await exited;
  return ms;
}

/** Makes a store's first search, and waits for the index that it starts. */
async function searchCold(home: Home): Promise<{ searchMs: number; indexMs: number }> {
  const { ms } = await home.run(['session', 'search', RARE_WORD]);
  const ready = readyFolder(createContext(home.env, ARKA));
  const indexMs = await timed(async () => {
    if (!(await waitUntil(() => existsSync(ready), 120_000))) throw new Error('No index was built.');
  });
  return { searchMs: ms, indexMs };
}

async function judgeShape({ report, scaled }: Bench, home: Home, chats: number): Promise<void> {
  const shape = `${withCommas(chats)} chats of ${withCommas(ALL_TURNS / chats)} turns`;
  const medianOf = async (take: () => Promise<number>): Promise<number> => median(await repeat(scaled(7), take));
  storeChats(home, chats, ALL_TURNS / chats);
  const { searchMs, indexMs } = await searchCold(home);
  const cold = `${milliseconds(searchMs)}; ${number(indexMs / 1000)} s`;
  report.add('Other figures', `${shape}: the first search; building the index`, cold);
  const absent = await medianOf(async () => (await home.run(['session', 'search', ABSENT_WORD], {}, [1])).ms);
  report.add('Other figures', `${shape}: \`session search\` for an absent word`, milliseconds(absent));

  const times = [await medianOf(() => timeFirstHit(home, RARE_WORD))];
  await withMcp(home, async (call) => {
    times.push(await medianOf(() => timed(() => call('arka_sessions', { action: 'search', text: RARE_WORD }))));
  });
  await withDashboard(home, async (screen) => {
    times.push(await medianOf(async () => (await timeOneSearch(screen, 1)).first));
  });
  const target = { text: '≤ 100 ms', met: Math.max(...times) <= 100 };
  report.judge(`A rare word in ${shape}: command; MCP; dashboard`, times.map(milliseconds).join('; '), target);
}

/** A million turns in each shape that they may take. A quick run takes only the first. */
export async function judgeRareWords(bench: Bench): Promise<void> {
  for (const chats of CHAT_COUNTS.slice(0, bench.scaled(CHAT_COUNTS.length)))
    await withEmptyHome((home) => judgeShape(bench, home, chats));
}
