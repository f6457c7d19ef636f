import {
  appendFileSync,
  existsSync,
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
import { deleteSession } from '../../src/app/delete-session.ts';
import { amendTurn } from '../../src/chats/amend-turn.ts';
import { chatFingerprint, chatOf } from '../../src/chats/chat.ts';
import { historyPath } from '../../src/chats/history/history-file.ts';
import { readMemory } from '../../src/chats/prompt/memory.ts';
import { pushTurn } from '../../src/chats/push-turn.ts';
import { readContext, readHistory, readSession } from '../../src/chats/read-session.ts';
import { momentsOf, readTranscript, readWholeTranscript } from '../../src/chats/transcript/transcript.ts';
import { pruneSessions } from '../../src/chats/upkeep/prune-sessions.ts';
import { resetSession, undoReset } from '../../src/chats/upkeep/reset-session.ts';
import { recordDelivery } from '../../src/webhook/record-delivery.ts';
import { makeHome } from '../helpers/home.ts';
import { pythonPush, pythonReset } from '../helpers/python.ts';

const chat = chatOf('cli', 'a');
const texts = (turns) => turns.map((turn) => turn.text ?? '---');
const push = (context, text, to = chat) => pushTurn(context, { chat: to, role: 'user', text });
const whole = (context, of = chat) => texts(momentsOf(readWholeTranscript(context, of)));
const numbers = (count) => Array.from({ length: count }, (_, n) => `turn ${n}.`);
const onDisk = (home) =>
  (readdirSync(home.sessions, { recursive: true }) as string[])
    .map((name) => join(home.sessions, name))
    .flatMap((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : []))
    .join('\n');

test('any mix of pushes, resets, undos, power cuts and Python writes agrees with a simple model', async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  const context = home.context();
  const steps = fc.array(fc.constantFrom('push', 'push', 'long', 'reset', 'undo', 'python', 'python reset', 'cut'), {
    maxLength: 25,
    size: 'max',
  });
  let run = 0;
  const property = fc.asyncProperty(steps, async (script) => {
    const to = chatOf('cli', `run${run++}`);
    // Runs of turns between resets. Python can lose turns of its own that we have never written after.
    const runs: string[][] = [[]];
    let unseen = 0;
    for (const [n, step] of script.entries()) {
      const text = step === 'long' ? `${n} ${'é'.repeat(5000)}` : `${n}`;
      const current = runs.at(-1);
      if (step === 'python' && unseen < 4) {
        pythonPush(home, to, text);
        current.push(text);
        unseen++;
      } else if (step === 'python reset' || step === 'reset') {
        if (step === 'reset') await resetSession(context, to);
        else {
          pythonReset(home, to);
          current.splice(current.length - unseen);
        }
        if (current.length > 0) runs.push([]);
        unseen = 0;
      } else if (step === 'undo' && runs.length === 1) {
        await expect(undoReset(context, to)).rejects.toThrow('No reset to undo');
      } else if (step === 'undo') {
        expect((await undoReset(context, to)).turns).toBe(runs.at(-2).length);
        runs.push(runs.splice(-2).flat());
        unseen = 0;
      } else if (step === 'cut') {
        // All that was never flushed is gone, but for a torn piece.
        const { path, size } = readHistory(context, to).history;
        if (existsSync(path)) truncateSync(path, Math.min(size + 9, statSync(path).size));
      } else if (step !== 'python') {
        await push(context, text, to);
        current.push(text);
        unseen = 0;
      }
      expect(whole(context, to)).toEqual(runs.flatMap((turns, at) => (at ? ['---', ...turns] : turns)));
      expect(texts(readSession(context, to).turns)).toEqual(runs.at(-1).slice(-4));
      expect(texts(readMemory(context, to, false).turns)).toEqual(runs.at(-1));
      expect(readTranscript(context, to, 1).turn_count).toBe(runs.at(-1).length);
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 60, endOnFailure: true });
});

test('a process that has built a prompt sees what was since made private, pruned or deleted', async () => {
  const home = makeHome();
  const context = home.context();
  const told = () => texts(readMemory(context, chat, false).turns);
  await push({ ...context, now: () => 1000 }, 'old');
  for (const text of ['one', 'two']) await push(context, text);
  expect(told()).toEqual(['old', 'one', 'two']);
  await amendTurn(context, chat, readSession(context, chat).turns[1].turn_id, { private: true });
  await push(context, 'six');
  expect(told()).toEqual(['old', 'two', 'six']);
  await home.arka('session', 'prune', '--older-than', '1d');
  await push(context, 'ten');
  expect(told()).toEqual(['two', 'six', 'ten']);
  await deleteSession(context, chat);
  for (const text of ['ONE', 'TWO', 'SIX', 'TEN']) await push(context, text);
  expect(told()).toEqual(['ONE', 'TWO', 'SIX', 'TEN']);
});

test('past the cap, two resets and two undos, every turn is in resume, export and search', async () => {
  const home = makeHome();
  const context = home.context();
  for (const text of numbers(45)) await push(context, text);
  await resetSession(context, chat);
  await push(context, 'between');
  await resetSession(context, chat);
  expect(await home.arka('session', 'resume', 'cli', 'a')).toBe('No turns in session cli:a.\n');
  expect(await home.arka('session', 'resume', 'cli', 'a', '--all')).toMatch(
    /turn 0\.\n.*turn 44\.\n\S+ --- reset \(manual\) ---\n/s,
  );
  expect((await home.arka('session', 'export', 'cli', 'a')).match(/^## (User|Reset)/gm)).toHaveLength(48);
  expect(await home.json('session', 'search', 'turn 1.')).toMatchObject([
    { matches: [{ turn: 1, excerpt: 'turn 1.' }] },
  ]);
  await undoReset(context, chat);
  await undoReset(context, chat);
  expect(whole(context)).toEqual([...numbers(45), 'between']);
});

test('a window that is overwritten from a stale read, or lost, costs no turn', async () => {
  const home = makeHome();
  const context = home.context();
  await push(context, 'one');
  const path = join(home.sessions, 'cli_a.json');
  const stale = readFileSync(path);
  await push(context, 'two');
  writeFileSync(path, stale);
  pythonPush(home, chat, 'three');
  await push(context, 'four');
  expect(texts(readSession(context, chat).turns)).toEqual(['one', 'two', 'three', 'four']);
  rmSync(path);
  appendFileSync(historyPath(home.sessions, chat), '{"turn_id":"torn');
  await push(context, 'five');
  expect(whole(context)).toEqual(['one', 'two', 'three', 'four', '---', 'five']);
});

test.each([
  ['a new chat', []],
  ["a chat of Python Arka's whose window is full", ['a', 'b', 'c', 'd']],
])('in %s, our first turn outlasts a write that Python Arka began before it', async (_, earlier) => {
  const home = makeHome();
  const context = home.context();
  const path = join(home.sessions, 'cli_a.json');
  for (const text of earlier) pythonPush(home, chat, text);
  const stale = earlier.length > 0 ? readFileSync(path) : { key: 'cli:a', turns: [], created: context.now() };
  await push(context, 'ours');
  home.write(path, stale);
  pythonPush(home, chat, 'theirs');
  const all = [...earlier, 'ours', 'theirs'];
  expect([whole(context), texts(readMemory(context, chat, false).turns)]).toEqual([all, all]);
  await push(context, 'next');
  expect(whole(context)).toEqual([...all, 'next']);
});

test('a chat whose file was removed starts afresh when Python Arka makes it anew', async () => {
  const home = makeHome();
  const context = home.context();
  await push(context, 'old');
  home.write(join(home.sessions, 'cli_a.json'), { key: 'cli:a', turns: [], created: context.now() + 60 });
  pythonPush(home, chat, 'new');
  expect(whole(context)).toEqual(['old', '---', 'new']);
});

test('when the history file is lost, the window is kept in order, with no turn twice', async () => {
  const home = makeHome();
  const context = home.context();
  const said = ['long'.repeat(3000), 'two', 'three'];
  for (const text of said) await push(context, text);
  rmSync(historyPath(home.sessions, chat));
  await expect(undoReset(context, chat)).rejects.toThrow();
  await push(context, 'four');
  expect(whole(context)).toEqual([...said, 'four']);
});

test('search ignores case in any script, and finds what JSON escapes', async () => {
  const home = makeHome();
  await push(home.context(), 'Привет, οδός "C:\\temp"');
  for (const query of ['пРИВЕТ', 'ΟΔΌΣ', '"c:\\TEMP"'])
    expect(await home.json('session', 'search', query)).toHaveLength(1);
});

test('with the history off, only the window and one undo are kept', async () => {
  const home = makeHome({ MESSAGE_SESSION_HISTORY: '0', MESSAGE_SESSION_MAX_TURNS: '4' });
  const context = home.context();
  for (const text of numbers(7)) await push(context, text);
  await resetSession(context, chat);
  await undoReset(context, chat);
  expect(whole(context)).toEqual(numbers(7).slice(3));
  expect(onDisk(home)).not.toContain('turn 2.');
});

test('switching the history off and on again repeats and erases nothing that was kept', async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '4' });
  for (const [n, text] of numbers(12).entries()) {
    await push(home.context({ MESSAGE_SESSION_HISTORY: n < 5 || n > 10 ? '1' : '0' }), text);
  }
  expect(whole(home.context())).toEqual(numbers(12).toSpliced(5, 2));
});

test('prune erases old turns from every file, and the chat goes on', async () => {
  const home = makeHome();
  const context = home.context();
  const longAgo = { ...context, now: () => context.now() - 100 * 86_400 };
  await push(longAgo, 'ancient');
  await resetSession(longAgo, chat);
  await push(longAgo, 'ancient too');
  await push(context, 'recent');
  const delivery = { id: 'a1', outcome: 'failed', status: 200, ms: 1, chat };
  await recordDelivery(longAgo, { ...delivery, text: 'ancient' });
  await recordDelivery(context, { ...delivery, text: 'recent' });
  expect(await pruneSessions(context, { olderThan: 86_400, dryRun: true })).toMatchObject({ turns: 2 });
  expect(await home.arka('session', 'prune', '--older-than', '90d')).toBe('Erased 2 turns from 1 chat\n');
  await push(context, 'next');
  expect(whole(context)).toEqual(['recent', 'next']);
  expect(onDisk(home)).not.toContain('ancient');
  expect((await home.arka('webhook', 'log', '--json')).match(/ancient|recent/g)).toEqual(['recent']);
  expect((await home.run(['session', 'prune'])).code).toBe(2);
});

test('prune reaches a chat that a program deleted, so a restore cannot bring old turns back', async () => {
  const home = makeHome();
  const context = home.context();
  await push({ ...context, now: () => context.now() - 100 * 86_400 }, 'ancient');
  await push(context, 'recent');
  await deleteSession(context, chat, { restorable: true });
  expect(await home.arka('session', 'prune', '--older-than', '90d')).toBe('Erased 1 turn from 1 chat\n');
  expect(onDisk(home)).not.toContain('ancient');
  await home.arka('session', 'restore', 'cli', 'a');
  expect(whole(context)).toEqual(['recent']);
});

test("a damaged copy of a deleted chat is named, and does not stop the other chats' prune", async () => {
  const home = makeHome();
  const context = home.context();
  await push(context, 'gone');
  await push(context, 'old', chatOf('cli', 'b'));
  await deleteSession(context, chat, { restorable: true });
  const copy = join(home.sessions, '.deleted', `${chatFingerprint(chat)}.deleted`);
  truncateSync(copy, 40);
  const named = expect.stringContaining(copy);
  expect(await home.run(['session', 'prune', '--older-than', '0s'])).toMatchObject({
    code: 0,
    stdout: 'Erased 1 turn from 1 chat\n',
    stderr: named,
  });
  expect(await home.run(['session', 'restore', 'cli', 'a'])).toMatchObject({ code: 1, stderr: named });
  expect(await home.run(['doctor'])).toMatchObject({ stdout: named });
});

test("a program's delete can be taken back for a week, and the person's erases that copy too", async () => {
  const home = makeHome();
  const context = home.context();
  await pushTurn(context, { chat, role: 'user', text: 'kept', title: 'Plans' });
  await deleteSession(context, chat, { restorable: true });
  expect(await home.arka('session', 'list')).toBe('No message sessions.\n');
  await push(context, 'since');
  expect(await home.arka('session', 'restore', 'cli', 'a')).toBe('Restored 1 turn to cli:a\n');
  expect(readContext(context, chat).text).toBe('Session: Plans\nChannel: cli / a\nUSER: kept\nUSER: since');

  await deleteSession(context, chat, { restorable: true });
  await deleteSession(context, chat);
  expect(onDisk(home)).toBe('');
  await push(context, 'expired');
  await deleteSession(context, chat, { restorable: true });
  utimesSync(join(home.sessions, '.deleted', readdirSync(join(home.sessions, '.deleted'))[0]), 1000, 1000);
  await push(context, 'other', chatOf('cli', 'b'));
  expect(onDisk(home)).not.toContain('expired');
});

test("Python's push to a chat with the same file name changes neither owner nor prompt", async () => {
  const home = makeHome();
  const context = home.context();
  const [ivan, anna] = [chatOf('sms', 'Иван'), chatOf('sms', 'Анна')];
  await push(context, 'from Ivan', ivan);
  await push(context, 'from Anna', anna);
  pythonPush(home, anna, 'Anna again');
  await push(context, 'Ivan again', ivan);
  expect(whole(context, anna)).toEqual(['from Anna']);
  expect(readContext(context, ivan).text).toBe('Channel: sms / Иван\nUSER: from Ivan\nUSER: Ivan again');
  expect(await home.arka('session', 'export', 'sms', 'Иван')).toContain('meant for sms:Анна');
});

test("Python's reset of a new chat and our push make one chat", async () => {
  const home = makeHome();
  pythonReset(home, chatOf('sms', '+1555'));
  await push(home.context(), 'hi', chatOf('sms', '+1555'));
  expect(await home.json('session', 'list')).toMatchObject([{ key: 'sms:_1555', chat_id: '+1555', turns: 1 }]);
});

test("the unanswered mark outlives a run's result, and ends with Python's reply", async () => {
  const home = makeHome({ AGENT_COMMAND: 'exit 3' });
  await home.run(['ask', '--chat-id', 'a', 'hi']);
  const spawn = ['subagent', 'spawn', 'work', '--session-channel', 'cli', '--session-chat-id', 'a', '--sync'];
  await home.run(spawn, { env: { AGENT_COMMAND: 'echo done' } });
  expect(readSession(home.context(), chat)).toMatchObject({ turns: [{}, { text: 'done' }], unanswered: {} });
  pythonPush(home, chat, 'hello', 'assistant', Date.now() / 1000);
  expect(readSession(home.context(), chat).unanswered).toBeUndefined();
});

test('a key is refused as a chat id, and is in no file', async () => {
  const key = 'sk-live-0123456789abcdef';
  const home = makeHome({ GROQ_API_KEY: key, AGENT_COMMAND: 'cat' });
  for (const line of [`session push cli ${key} user hi`, `session reset ${key} a`, `ask --chat-id ${key} hi`]) {
    const { code, stdout, stderr } = await home.run(line.split(' '));
    expect([code, (stdout + stderr).includes(key)]).toEqual([1, false]);
  }
  expect(onDisk(home)).toBe('');
});
