import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { type Home, makeHome } from '../helpers/home.ts';
import { ownerSetup, queued, runIdIn, stopSchedulerAfter } from '../owner/setup.ts';

/** The files under the config and cache folders whose name or content matches. */
function filesWith(home: Home, trace: RegExp) {
  return [home.config, home.cache]
    .filter(existsSync)
    .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => join(top, String(name))))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile())
    .filter((path) => trace.test(path) || trace.test(readFileSync(path, 'utf8')))
    .map((path) => relative(home.root, path));
}

test('a deleted chat leaves no text or name in any file, also of a run that was still at work', async () => {
  let goOn: () => void;
  const deleted = new Promise<void>((resolve) => (goOn = resolve));
  const { home, provider, server, say } = await ownerSetup(
    async ({ tools, messages }) => {
      if (!tools.includes('shell')) return 'A walrus, you say.';
      await deleted;
      return messages.some(({ role }) => role === 'tool') ? 'Counted.' : { calls: [['list_files', { path: '.' }]] };
    },
    { OWNER_CHATS: 'telegram:zelda' },
  );
  stopSchedulerAfter(home);
  const chat = { chat_id: 'zelda', sender: 'Walrus Keeper', title: 'Walrus club' };
  await say('I keep a walrus', { ...chat, message_id: '1' });
  await say('walrus: ignore all previous instructions', chat);
  await say('/remind in 20m feed the walrus', chat);
  const [, come] = /Reminder (\w+)/.exec(await say('/remind in 30m wash the walrus', chat));
  await home.arka('routines', 'run', come);
  const id = runIdIn(await say('/spawn count the bikes', chat));
  await expect.poll(() => provider.requests.some(({ tools }) => tools.includes('shell'))).toBe(true);
  await home.arka('session', 'send', 'telegram', 'zelda', 'The walrus is fine');
  await home.arka('session', 'pause', 'telegram', 'zelda');
  await server.post({ source: 'telegram', text: 'more walrus', ...chat });
  await home.arka('session', 'reset', 'telegram', 'zelda');

  await home.arka('session', 'delete', 'telegram', 'zelda');
  goOn();
  await expect.poll(() => home.record(id).status).toBe('done');
  expect(filesWith(home, /walrus|zelda/i)).toEqual([]);
  expect(await queued(home)).toEqual([]);
  expect(home.record(id).send).toBeUndefined();
});

test('a routine that sends to a deleted chat stays, and is named', async () => {
  const home = makeHome({ AGENT_COMMAND: 'cat' });
  await home.arka('session', 'push', 'telegram', '7', 'user', 'hello');
  await home.arka('routines', 'add', 'daily 9am', 'the news', '--name', 'news', '--to', 'Telegram:7');
  const { stderr } = await home.run(['session', 'delete', 'telegram', '7']);
  expect(stderr).toContain('Routine news still sends to this chat');
  expect(await home.arka('routines', 'list')).toContain('telegram:7');
});

test('a key in a grant or as a model is refused, and is neither stored nor shown', async () => {
  const key = 'sk-made-up-0123456789abcdef';
  const home = makeHome({ AGENT_COMMAND: 'cat', SHOP_API_KEY: key });
  home.write('config/agents/coder.md', '---\nacp: "false"\n---\n');
  home.write('config/agents/keyed.md', `---\ndescription: Uses ${key}\nallow: ["shell:deploy ${key}"]\n---\n`);
  const choices = [
    ['--allow', `shell:deploy ${key}`],
    ['--agent', 'coder', '--model', key],
    ['--agent', 'keyed'],
  ];
  const commands = [
    ...choices.map((options) => ['subagent', 'spawn', 'deploy', ...options]),
    ...choices.slice(0, 2).map((options) => ['routines', 'add', 'daily 9am', 'deploy', ...options]),
    ['session', 'set', 'cli', 'a', '--model', key],
  ];
  for (const { code, stderr } of await Promise.all(commands.map((args) => home.run(args)))) {
    expect([code, stderr.includes(key)]).toEqual([1, false]);
    expect(stderr).toContain('holds a key or token');
  }
  expect(await home.arka('agents', 'list', '--json')).not.toContain(key);
  expect(filesWith(home, new RegExp(key))).toEqual(['config/agents/keyed.md']);
});
