import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { waitUntil } from '../../src/base/wait.ts';
import { amendTurn } from '../../src/chats/amend-turn.ts';
import { changeChat } from '../../src/chats/change-chat.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { historyPath } from '../../src/chats/history/history-file.ts';
import { buildIndex } from '../../src/chats/search/build-index.ts';
import { indexFolder, readyFolder } from '../../src/chats/search/index-folder.ts';
import { SearchIndex } from '../../src/chats/search/search-index.ts';
import { gatherHits, searchSessions } from '../../src/chats/search/search-sessions.ts';
import { storeTurn } from '../../src/chats/store-turn.ts';
import { readWholeTranscript } from '../../src/chats/transcript/transcript.ts';
import { resetSession } from '../../src/chats/upkeep/reset-session.ts';
import { setSession } from '../../src/chats/upkeep/set-session.ts';
import { makeHome } from '../helpers/home.ts';
import { pythonPush } from '../helpers/python.ts';

const [long, short, python] = ['long', 'short', 'python'].map((id) => chatOf('cli', id));
const found = async (context, query, options = {}) =>
  (await gatherHits(searchSessions(context, query, options), 99)).chats;

/** The long chat has several pieces, and its turn 700 has the only `otter`. */
async function storeChats(home) {
  const turns = Array.from({ length: 1000 }, (_, at) => ({
    turn_id: `t${at}`,
    role: 'user',
    text: at === 700 ? 'An otter!' : `badger ${at} ${'and so on '.repeat(15)}`,
    ts: at,
  }));
  await changeChat(home.context(), long, (open) => open.replaceHistory(turns));
  await storeTurn(home.context(), short, { role: 'user', text: 'A badger.' });
  pythonPush(home, python, 'A heron.');
}

async function index(home) {
  const names = readdirSync(home.sessions, { recursive: true }) as string[];
  const lastWrite = Math.max(...names.map((name) => statSync(join(home.sessions, name)).ctimeMs));
  await waitUntil(() => Date.now() > lastWrite + 25, 1000, 5);
  mkdirSync(join(indexFolder(home.context()), 'next'), { recursive: true });
  await buildIndex(home.context(), 'next');
}

test('a hit shows a short turn whole, and of a long one the part around it', async () => {
  const context = makeHome().context();
  const brief = 'My daughter Wilhelmina is very allergic to cashews.';
  for (const text of [brief, `${'x'.repeat(200)} cashews ${'y'.repeat(200)}`])
    await storeTurn(context, short, { role: 'user', text });
  expect((await found(context, 'cashews'))[0].matches.map(({ excerpt }) => excerpt)).toEqual([
    brief,
    `…${'x'.repeat(29)} cashews ${'y'.repeat(82)}…`,
  ]);
});

test('a search finds a name, ignores accents, and marks the turns that are private now', async () => {
  const home = makeHome();
  const context = home.context();
  await storeTurn(context, short, { role: 'user', text: 'See you there', sender: 'Zoë' });
  for (const [turn_id, was] of Object.entries({ stays: true, shared: true, hidden: undefined }))
    await storeTurn(context, short, { turn_id, role: 'assistant', text: `Café ${turn_id}`, private: was });
  await amendTurn(context, short, 'shared', { private: false });
  await amendTurn(context, short, 'hidden', { private: true });
  expect(await home.arka('session', 'search', 'zoe')).toContain('USER ("Zoë"): See you there');
  expect((await home.arka('session', 'search', 'CAFE')).match(/ASSISTANT.*/g)).toEqual([
    'ASSISTANT (private): Café stays',
    'ASSISTANT: Café shared',
    'ASSISTANT (private): Café hidden',
  ]);
  expect(existsSync(indexFolder(context))).toBe(false);
});

test('the index rules out the chats and the pieces that lack a word', async () => {
  const home = makeHome();
  await storeChats(home);
  await index(home);
  const left = (query) =>
    new SearchIndex(home.context(), query)
      .candidates(9)
      .map(({ file }) => file)
      .sort();
  expect(['TTER', 'badger', 'a heron', 'badger heron', '997'].map(left)).toEqual([
    ['cli_long.json'],
    ['cli_long.json', 'cli_short.json'],
    ['cli_python.json'],
    [],
    ['cli_long.json'],
  ]);
  expect(await found(home.context(), 'otter')).toMatchObject([{ matches: [{ turn: 700, turn_id: 't700' }] }]);
});

test('a chat is found by its title, with the index and without', async () => {
  const home = makeHome();
  await storeChats(home);
  await setSession(home.context(), long, { title: 'River Otters' });
  for (const prepare of [() => {}, index]) {
    await prepare(home);
    expect(await home.arka('session', 'search', 'river')).toBe('cli:long\n  Title: River Otters\n');
    expect(await found(home.context(), 'otter')).toMatchObject([{ title: 'River Otters', matches: [{ turn: 700 }] }]);
  }
});

test('among very many chats, ten from the index come first, and then the rest by age', async () => {
  const home = makeHome();
  const write = (id, text, time) => {
    const path = join(home.sessions, `cli_${id}.json`);
    writeFileSync(path, JSON.stringify({ turns: [{ text }] }));
    utimesSync(path, time, time);
  };
  mkdirSync(home.sessions, { recursive: true });
  for (let id = 0; id <= 5000; id++) write(id, id < 13 ? 'otter' : 'badger', 9000 - id);
  await index(home);
  write(1, 'heron', 9001);
  write(4000, 'otter', 9002);
  write('new', 'otter', 9003);
  const search = async (...args) => {
    const { stdout, stderr } = await home.run(['session', 'search', 'otter', ...args]);
    return `${stdout.match(/(?<=cli:)\w+/g)?.join(' ')} ${stderr}`.trim();
  };
  expect(await search()).toBe('0 2 3 4 5 6 7 8 9 new 4000 10 11 12');
  expect(await search('--json')).toBe('new 4000 0 2 3 4 5 6 7 8 9 10 11 12');
  expect(await search('--limit', '3')).toMatch(/^new 4000 0 Showing the first 3 chats/);
});

test('whatever happens to the files after it is built, the index changes no result', async () => {
  const edit = (path, from, to) => {
    const { atime, mtime } = statSync(path);
    writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
    utimesSync(path, atime, mtime);
  };
  const parts = (home) =>
    readdirSync(readyFolder(home.context())).map((name) => join(readyFolder(home.context()), name));
  const steps = {
    index,
    push: (home) => storeTurn(home.context(), long, { role: 'user', text: 'More' }),
    'push the word': (home) => storeTurn(home.context(), short, { role: 'user', text: 'A walrus' }),
    reset: (home) => resetSession(home.context(), long),
    python: (home) => pythonPush(home, short, 'One walrus'),
    'edit, same length': (home) => edit(historyPath(home.sessions, long), 'badger', 'walrus'),
    'edit, shorter': (home) => edit(historyPath(home.sessions, long), 'badger 5', 'otter'),
    'edit a window': (home) => edit(join(home.sessions, 'cli_python.json'), 'heron', 'otter'),
    'lose a history': (home) => rmSync(historyPath(home.sessions, short), { force: true }),
    'cut the index': (home) => parts(home).map((path) => truncateSync(path, statSync(path).size >> 1)),
  };
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...Object.keys(steps)), { maxLength: 5 }),
    async (names) => {
      const home = makeHome();
      const context = home.context();
      await storeChats(home);
      await index(home);
      for (const name of names) await steps[name](home);
      for (const word of ['walrus', 'otter', 'heron']) {
        const expected = [long, short, python].flatMap((chat) =>
          readWholeTranscript(context, chat).turns.flatMap(({ text }, at) =>
            text.includes(word) ? `${chat.chatId} ${at}` : [],
          ),
        );
        for (const files of [undefined, ['cli_long.json', 'cli_short.json', 'cli_python.json']]) {
          const chats = await found(context, word, { files });
          const places = chats.flatMap(({ chat_id, matches }) => matches.map(({ turn }) => `${chat_id} ${turn}`));
          expect(places.sort()).toEqual(expected.sort());
        }
      }
    },
  );
  const examples = Object.keys(steps).flatMap((name) => [[[name]], [[name, 'push']]]) as [string[]][];
  await fc.assert(property, { seed: 11, numRuns: 40, examples, endOnFailure: true });
});

test('a slow search has a worker build the index, unless it is read-only or the history is off', async () => {
  const home = makeHome();
  for (let id = 0; id < 300; id++) pythonPush(home, chatOf('cli', `${id}`), `word${id}.`);
  home.write(join(home.sessions, 'cli_broken.json'), '{');
  utimesSync(join(home.sessions, 'cli_broken.json'), 1, 1);
  await found(home.context(), 'word7.', { readOnly: true });
  await found(home.context({ MESSAGE_SESSION_HISTORY: '0' }), 'word7.');
  expect(existsSync(indexFolder(home.context()))).toBe(false);
  const before = await home.run(['session', 'search', 'word7.']);
  expect(before).toMatchObject({ code: 0, stderr: expect.stringContaining('cli_broken.json') });
  await expect.poll(() => new SearchIndex(home.context(), 'x').size, { timeout: 30_000 }).toBe(300);
  expect(await home.run(['session', 'search', 'word7.'])).toEqual(before);
});

test.each([
  ['delete', 'cli', 'long'],
  ['prune', '--older-than', '1d'],
])('%s erases the index, and a build that is under way cannot bring it back', async (...args) => {
  const home = makeHome();
  await storeChats(home);
  await index(home);
  mkdirSync(join(indexFolder(home.context()), 'late'));
  await home.arka('session', ...args);
  await expect(buildIndex(home.context(), 'late')).rejects.toThrow('ENOENT');
  expect(existsSync(indexFolder(home.context()))).toBe(false);
});
