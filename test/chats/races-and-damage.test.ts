import { chmodSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprint } from '../../src/base/text.ts';
import { changeChat } from '../../src/chats/change-chat.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { makeTurn } from '../../src/chats/turn.ts';
import { readRoutines, updateRoutines } from '../../src/routines/routine-store.ts';
import { makeHome } from '../helpers/home.ts';
import { pythonPush } from '../helpers/python.ts';

const upTo = (count) => [...Array(count).keys()];

test('8 processes that push 25 turns each keep all 200, in order, and every earlier turn', async () => {
  const home = makeHome({ MESSAGE_SESSION_MAX_TURNS: '1000' });
  home.copyPythonHome();
  const earlier = await home.turns('cli', 'default');
  await Promise.all(
    upTo(8).map(async (writer) => {
      for (const n of upTo(25)) await home.arka('session', 'push', 'cli', 'default', 'user', `${writer}.${n}`);
    }),
  );
  const turns = await home.turns('cli', 'default');
  expect(turns).toHaveLength(203);
  expect(turns.slice(0, 3)).toEqual(earlier);
  for (const writer of upTo(8)) {
    const own = turns.map((turn) => turn.text).filter((text) => text.startsWith(`${writer}.`));
    expect(own).toEqual(upTo(25).map((n) => `${writer}.${n}`));
  }
}, 180_000);

test.each([
  ['a new chat', [], {}],
  ['a chat', ['first'], {}],
  ['a chat with no history', ['first'], { MESSAGE_SESSION_HISTORY: '0' }],
])('a turn that Python Arka adds to %s between our read and our write is kept', async (_, earlier, env) => {
  const home = makeHome(env);
  const chat = chatOf('cli', 'a');
  for (const text of earlier) pythonPush(home, chat, text);
  let tries = 0;
  await changeChat(home.context(), chat, (open) => {
    if (tries++ === 0) pythonPush(home, chat, 'theirs');
    open.add(makeTurn('user', 'ours', open.now));
  });
  expect((await home.turns('cli', 'a')).map(({ text }) => text)).toEqual([...earlier, 'theirs', 'ours']);
});

test('so is a routine', async () => {
  const home = makeHome();
  const { paths } = home.context().settings;
  const routine = (id) => ({ id, schedule: '09:00', action: 'agent stretch' });
  await updateRoutines(paths, (entries) => {
    if (entries.length === 0) home.write(paths.routines, [routine('theirs')]);
    return [...entries, routine('ours')];
  });
  expect(readRoutines(paths).value.map(({ id }) => id)).toEqual(['theirs', 'ours']);
});

test('a lock left by a dead process does not hold up 20 parallel pushes', async () => {
  const home = makeHome();
  const { child, done } = home.start(['--version']);
  await done;
  const locks = join(home.sessions, '.locks');
  mkdirSync(join(locks, `${fingerprint('/cli_a.json')}.${child.pid}.${Date.now()}.0`), { recursive: true });
  await Promise.all(upTo(20).map((n) => home.arka('session', 'push', 'cli', 'a', 'user', `turn ${n}`)));
  expect(await home.turns('cli', 'a')).toHaveLength(20);
  expect(readdirSync(locks)).toEqual([]);
});

test.each([
  ['NUL bytes', '\0'.repeat(300)],
  ['nothing', ''],
  ['a time that is a word', '{"last_activity": "soon"}'],
  ['a list', '[]'],
])('a file that holds %s is named, hides no other, and is kept aside by a push', async (_, content) => {
  const home = makeHome();
  for (const name of ['one', 'two']) home.write(`config/message-sessions/cli_${name}.json`, {});
  const file = home.write('config/message-sessions/cli_bad.json', content);
  utimesSync(file, 1000, 1000);

  const listed = await home.run(['session', 'list']);
  expect(listed.stdout.split('\n').sort()).toEqual(['', 'cli:one  (0 turns)', 'cli:two  (0 turns)']);
  expect(listed.stderr).toContain(file);
  expect(await home.run(['session', 'resume', 'cli', 'bad'])).toMatchObject({ code: 1, stdout: '' });

  const pushed = await home.run(['session', 'push', 'cli', 'bad', 'user', 'hi']);
  expect(home.read(/kept as (.+)/.exec(pushed.stderr)[1])).toBe(content);
  expect(JSON.parse(home.read(file)).turns).toMatchObject([{ text: 'hi' }]);
});

test('a chat that cannot be read is not replaced as damaged', async () => {
  const home = makeHome();
  await home.arka('session', 'push', 'shop', '1', 'user', 'first');
  const file = join(home.sessions, 'shop_1.json');
  const before = home.read(file);
  chmodSync(file, 0);
  const { status, stderr } = home.runAsUser('session', 'push', 'shop', '1', 'user', 'second');
  expect([status, stderr]).toEqual([1, expect.stringContaining(`permission denied: ${file}`)]);
  chmodSync(file, 0o600);
  expect(home.read(file)).toBe(before);
});
