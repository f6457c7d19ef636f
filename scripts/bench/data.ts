import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../src/chats/session.ts';
import { makeTurn } from '../../src/chats/turn.ts';
import type { RunEvent } from '../../src/runs/record/run-events.ts';
import type { RunRecord } from '../../src/runs/record/run-record.ts';
import type { Home } from './home.ts';
import { SampleText } from './sample-text.ts';

/** One chat in a hundred holds this word, and the newest does not. */
export const RARE_WORD = 'zeppelin';
export const hasRareWord = (index: number): boolean => index % 100 === 7;

const TURNS = 20;
const MOST_RUNS = 2000;
const CHANNELS = ['telegram', 'slack', 'discord', 'cli'];
const YEAR_SECONDS = 365 * 86_400;

/** Chats and runs are numbered from the newest, and spread over the year that ended an hour ago. */
const timeOf = (index: number, count: number): number => Date.now() / 1000 - 3600 - (index / count) * YEAR_SECONDS;

export const runId = (index: number): string => ((index + 1) * 0x9e37_79b9 + 2 ** 44).toString(16).slice(-10);

function writeAt(path: string, text: string, time: number): void {
  writeFileSync(path, text);
  utimesSync(path, time, time);
}

export function sampleChat(index: number, time: number): Session {
  const sample = new SampleText((1_000_003 * (index + 1)) % 2_147_483_647);
  const [channel, chat_id] = [CHANNELS[index % CHANNELS.length] as string, String(100_000 + index)];
  const turns = Array.from({ length: TURNS }, (_, turn) => {
    const ts = time - (TURNS - 1 - turn) * 30;
    if (turn % 2 === 1) return makeTurn('assistant', sample.answer(), ts);
    return makeTurn('user', turn === 10 && hasRareWord(index) ? `Is the ${RARE_WORD} up?` : sample.question(), ts);
  });
  const title = index % 3 === 0 ? sample.words(2, 4) : '';
  return { key: `${channel}:${chat_id}`, channel, chat_id, title, turns, created: time - 600, last_activity: time };
}

export const chatFile = (home: Home, chat: Session): string =>
  join(home.sessions, `${chat.channel}_${chat.chat_id}.json`);

/** An ended run, whose log holds at least `logChars` characters of tool calls and answers. */
export function storeRun(home: Home, index: number, time: number, logChars = 1): string {
  const sample = new SampleText(index + 1);
  const [id, result] = [runId(index), sample.answer()];
  const line = (event: RunEvent): string => `${JSON.stringify({ ts: time, ...event })}\n`;
  let log = line({ type: 'start', attempt: 1, engine: 'sample' });
  for (let step = 0; step === 0 || log.length < logChars; step++) {
    log += line({ type: 'tool_call', id: `${step}`, name: 'read', summary: sample.words(2, 4) });
    log += line({ type: 'tool_result', id: `${step}`, ok: true, summary: '2 KB', output: sample.answer() });
    log += line({ type: 'text', text: `${sample.answer()}\n` });
  }
  const failure = index % 20 === 9 ? ({ outcome: 'error', error: 'it exited with 1' } as const) : undefined;
  const run: Partial<RunRecord> = {
    id,
    task: sample.words(4, 20),
    status: failure ? 'failed' : 'done',
    created: time - 40,
    started: time - 40,
    finished: time,
    exit_code: failure ? 1 : 0,
    result,
    // No system gives out a pid this large.
    pid: 2 ** 30,
    ...failure,
  };
  writeAt(join(home.subagents, `${id}.log`), log + line({ type: 'end', ...failure }), time);
  writeAt(join(home.subagents, `${id}.json`), JSON.stringify(run, null, 2), time);
  return id;
}

/** Fills a home with `chats` chats, a fifth as many runs up to 2,000, three routines and a skill. */
export async function fill(home: Home, chats: number): Promise<void> {
  const skill = join(home.config, 'skills', 'hello');
  for (const folder of [home.sessions, home.subagents, skill]) mkdirSync(folder, { recursive: true });
  for (let index = 0; index < chats; index++) {
    const chat = sampleChat(index, timeOf(index, chats));
    writeAt(chatFile(home, chat), JSON.stringify(chat, null, 2), chat.last_activity);
  }
  const runs = Math.min(MOST_RUNS, Math.ceil(chats / 5));
  for (let index = 0; index < runs; index++) storeRun(home, index, timeOf(index, runs));
  const manifest = { name: 'hello', description: 'Says hello', type: 'command', entry: 'echo hello' };
  writeFileSync(join(skill, 'skill.json'), JSON.stringify(manifest));
  for (const name of ['mail', 'disk', 'brief'])
    await home.run(['routines', 'add', '0 9 1 1 *', `Check the ${name}`, '--name', name]);
}

/** Gives every file a new time, in the order of its name, as `cp -r` or a restore does. */
export function touchAll(home: Home): void {
  for (const folder of [home.sessions, home.subagents])
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), new Date(), new Date());
}
