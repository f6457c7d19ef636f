import { execFileSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, linkSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { OUTPUT_CHARS } from '../../src/agents/tools/output.ts';
import { defineTool } from '../../src/agents/tools/tool.ts';
import { identify, isAlive } from '../../src/base/processes/process-identity.ts';
import { makeHome, untilFile } from '../helpers/home.ts';
import { PROVIDER_KEY } from '../helpers/provider.ts';
import { makeRepository } from './setup.ts';
import { toolsIn } from './tools-in.ts';

test('reads, lists and searches', async () => {
  const home = makeHome();
  home.write('w/notes/a.md', '\uFEFFone\r\nTwo\r\n');
  home.write('w/node_modules/x.js', 'two');
  home.write('w/pic.bin', Buffer.from('two\0'));
  execFileSync('mkfifo', [join(home.root, 'w/pipe')]);
  const { call } = toolsIn(home, 'w');
  expect(await call('read_file', { path: 'notes/a.md', start_line: null })).toEqual({
    ok: true,
    summary: '13 B',
    output: 'one\nTwo',
  });
  expect((await call('list_files', {})).output).toBe('node_modules/\nnotes/\npic.bin\npipe');
  expect(await call('search', { pattern: 'tw.', ignore_case: true })).toMatchObject({
    summary: '1 hit',
    output: 'notes/a.md:2: Two',
  });
  expect((await call('search', { pattern: '\\.md$', file_names: true })).output).toBe('notes/a.md');
  for (const path of ['pipe', 'pic.bin', 'notes', 'missing'])
    expect((await call('read_file', { path })).ok).toBe(false);
});

test('output is bounded, and a long file can be read to its end', async () => {
  const home = makeHome();
  home.write('w/long.txt', Array.from({ length: 5000 }, (_, line) => `line ${line + 1}`).join('\n'));
  const { call } = toolsIn(home, 'w', { allow: ['shell'] });
  const start_line = Number(/start_line (\d+)/.exec((await call('read_file', { path: 'long.txt' })).output)?.[1]);
  expect((await call('read_file', { path: 'long.txt', start_line })).output).toMatch(
    new RegExp(`^line ${start_line}\n[^]*line 5000$`),
  );
  expect((await call('search', { pattern: 'line' })).summary).toBe('200 hits or more');
  const { output } = await call('shell', { command: 'seq 500000; exit 3' });
  expect(output.length).toBeLessThanOrEqual(OUTPUT_CHARS);
  expect(output).toMatch(/^1\n2\n[\s\S]*left out[\s\S]*500000\n\[exit 3\]$/);
});

test('a runaway pattern is stopped', async () => {
  const home = makeHome();
  home.write('w/a.txt', `${'a'.repeat(60)}!`);
  expect(await toolsIn(home, 'w').call('search', { pattern: '(a+)+$' })).toMatchObject({
    ok: false,
    summary: 'pattern too slow',
  });
});

test('no tool leaves the folder, by path or by link', async () => {
  const home = makeHome();
  const outside = home.write('w-other/file.txt', 'OUTSIDE');
  home.write('w/inside.txt', 'inside');
  symlinkSync(outside, join(home.root, 'w/link'));
  symlinkSync('../w-other', join(home.root, 'w/folder'));
  symlinkSync('../w-other/new.txt', join(home.root, 'w/dangling'));
  symlinkSync('inside.txt', join(home.root, 'w/near'));
  const { call } = toolsIn(home, 'w', { allow: ['write'] });
  for (const path of [
    outside,
    '../w-other/file.txt',
    'link',
    'folder/file.txt',
    'folder/new.txt',
    'dangling',
    'folder',
    '..',
  ]) {
    for (const tool of ['read_file', 'list_files', 'search', 'write_file'])
      expect((await call(tool, { path, pattern: '.', content: 'x' })).ok, `${tool} ${path}`).toBe(false);
  }
  expect((await call('search', { pattern: 'OUTSIDE' })).summary).toBe('0 hits');
  expect([home.read(outside), home.has('w-other/new.txt')]).toEqual(['OUTSIDE', false]);
  expect((await call('read_file', { path: 'near' })).output).toBe('inside');
});

test('secrets and Arka’s own data stay closed, even from HOME', async () => {
  const home = makeHome();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const files = ['.env', 'app/.ENV.local', 'app/prod.env', '.envrc', '.ssh/work', '.aws/config', '.netrc', 'tls.key'];
  files.push('.config/gh/hosts.yml', 'config/mcp.json', 'cache/subagents/a.log', 'app/.git/config', 'dotfiles/vars');
  for (const file of files) home.write(file, 'MARKER=1');
  home.write('deploy.txt', `MARKER\n${privateKey.export({ type: 'pkcs8', format: 'pem' })}`);
  symlinkSync('.env', join(home.root, 'soft'));
  linkSync(join(home.root, '.env'), join(home.root, 'hard'));
  symlinkSync('../dotfiles/vars', join(home.root, 'config/.env'));
  home.write('src/environment.ts', 'MARKER -----BEGIN PRIVATE KEY-----');
  const { call } = toolsIn(home, '.', { allow: ['write'] });
  for (const path of [...files, 'deploy.txt', 'soft', 'hard']) {
    expect((await call('read_file', { path })).summary, path).toBe('private');
    expect((await call('write_file', { path, content: 'x' })).summary, path).toBe('private');
  }
  expect((await call('search', { pattern: 'MARKER' })).output).toMatch(/^src\/environment.ts:1: .*$/);
  for (const [folder, path] of [
    ['.ssh', 'work'],
    ['.config', 'gh/hosts.yml'],
    ['config', 'mcp.json'],
  ])
    expect((await toolsIn(home, folder).call('read_file', { path })).summary).toBe('private');
});

test('a key in an ordinary file is masked, cannot be searched for, and is not overwritten by its mask', async () => {
  const home = makeHome({ OPENAI_API_KEY: PROVIDER_KEY });
  home.write('w/a.txt', `key ${PROVIDER_KEY}`);
  const { call } = toolsIn(home, 'w', { allow: ['write'] });
  expect((await call('read_file', { path: 'a.txt' })).output).toBe('key [hidden]');
  expect((await call('search', { pattern: 'sk-test' })).summary).toBe('0 hits');
  expect((await call('write_file', { path: 'a.txt', content: 'new [hidden]' })).ok).toBe(false);
});

test('an edit shows a diff, and keeps line ends, mark and mode', async () => {
  const home = makeHome();
  const file = home.write('w/run.sh', '\uFEFFa\r\nb\r\nb\r\n');
  chmodSync(file, 0o755);
  const asked = [];
  const { call } = toolsIn(home, 'w', {
    allow: [],
    approve: async (request) => ({ approved: asked.push(request) > 0 }),
  });
  expect((await call('edit_file', { path: 'run.sh', old_text: 'b', new_text: 'c' })).summary).toBe(
    'text found 2 times',
  );
  await call('edit_file', { path: 'run.sh', old_text: 'a\nb', new_text: 'a\n$&' });
  expect([home.read(file), statSync(file).mode & 0o777]).toEqual(['\uFEFFa\r\n$&\r\nb\r\n', 0o755]);
  await call('write_file', { path: 'new/b.txt', content: 'hi\n' });
  expect(asked).toMatchObject([
    { grant: 'write', summary: 'change run.sh', detail: expect.stringContaining('\n+$&\r\n') },
    { grant: 'write', summary: 'create new/b.txt', detail: '--- /dev/null\n+++ b/new/b.txt\n@@ -0,0 +1,1 @@\n+hi' },
  ]);
});

test('a file that changed while the approval waited is not overwritten', async () => {
  const home = makeHome();
  const approve = async () => ({ approved: Boolean(home.write('w/a.txt', 'mine')) });
  const result = await toolsIn(home, 'w', { allow: [], approve }).call('write_file', {
    path: 'a.txt',
    content: 'model',
  });
  expect([result.summary, home.read('w/a.txt')]).toEqual(['changed meanwhile', 'mine']);
});

test('a destructive command is blocked even when granted, unless the gate is off', async () => {
  // Harmless if it runs: it copies nothing.
  const command = 'dd if=/dev/zero of=out count=0';
  const run = (env) => toolsIn(makeHome(env), 'w', { allow: ['shell'] }).call('shell', { command });
  expect((await run({})).output).toMatch(/^blocked.*SECURITY_ACTIONS/);
  for (const env of [{ SECURITY_ACTIONS: '0' }, { SECURITY: '0' }]) expect((await run(env)).summary).toBe('exit 0');
});

test('a command has no secrets in its environment, and a time limit', async () => {
  const secret = {
    GROQ_API_KEYS: 'a,b',
    HF_TOKEN: 'c',
    STRIPE_KEY: 'd',
    DB: 'pg://u:p@h/d',
    OPENAI_API_KEY: PROVIDER_KEY,
    COPY: PROVIDER_KEY,
  };
  const home = makeHome({ ...secret, EDITOR: 'vi' });
  home.write('config/.env', 'FROM_FILE=1');
  const { call } = toolsIn(home, 'w', { allow: ['shell'] });
  const names = (await call('shell', { command: 'env | cut -d= -f1' })).output.split('\n');
  expect(names).toContain('EDITOR');
  expect(names.filter((name) => name in secret || name === 'FROM_FILE')).toEqual([]);
  expect((await call('shell', { command: 'echo half; sleep 60', timeout_seconds: 1 })).output).toBe(
    'half\n[stopped after 1 s]',
  );
});

test('a file with a Latin-1 letter is read and searched, but never rewritten', async () => {
  const home = makeHome();
  const bytes = Buffer.from('// © Zoë\nTODO: ship\n', 'latin1');
  const file = home.write('w/old.c', bytes);
  const { call } = toolsIn(home, 'w', { allow: ['write'] });
  expect((await call('search', { pattern: 'TODO' })).output).toBe('old.c:2: TODO: ship');
  expect((await call('read_file', { path: 'old.c' })).output).toContain('TODO: ship');
  expect((await call('edit_file', { path: 'old.c', old_text: 'ship', new_text: 'test' })).ok).toBe(false);
  expect(readFileSync(file)).toEqual(bytes);
});

test.each(['.', '..'])('every dot-entry and Library of the home is closed, from %s', async (from) => {
  const outer = makeHome();
  const home = { ...outer, context: () => outer.context({ HOME: join(outer.root, 'users/me') }) };
  const { commit } = makeRepository(home, join('users/me', from));
  const closed = ['.zshrc', '.tool/token', 'Library/Mail/a', 'dotfiles/vimrc'];
  for (const path of [...closed, 'shop/.gitignore', 'shop/Library/a']) home.write(`users/me/${path}`, 'MARKER\n');
  symlinkSync('dotfiles/vimrc', join(home.root, 'users/me/.vimrc'));
  symlinkSync('.tool', join(home.root, 'users/me/soft'));
  commit('Everything');
  linkSync(join(home.root, 'users/me/.zshrc'), join(home.root, 'users/me/hard'));
  const { call } = toolsIn(home, join('users/me', from), { allow: ['write'] });
  const me = from === '.' ? '' : 'me/';
  for (const path of [...closed, 'soft/token', 'hard'])
    expect((await call('read_file', { path: me + path })).summary, path).toBe('private');
  expect((await call('write_file', { path: `${me}.bash_login`, content: 'x' })).summary).toBe('private');
  expect((await call('list_files', { path: `${me}.` })).output).toBe('dotfiles/\nhard\nshop/\nsoft@');
  expect((await call('search', { pattern: 'MARKER' })).summary).toBe('2 hits');
  expect((await call('git', { command: 'show' })).output.match(/^\+MARKER/gm)).toHaveLength(2);
  expect((await call('git', { command: 'show', args: [`HEAD:${me}.zshrc`] })).summary).toBe('private');
  expect((await toolsIn(home, 'users/me/.tool').call('read_file', { path: 'token' })).ok).toBe(true);
});

test('what a .env links to is private, from a subfolder or from above', async () => {
  const home = makeHome();
  for (const name of ['deep', 'above', 'hard']) home.write(`p/w/vars/${name}`, 'MARKER');
  home.write('p/w/apps/api/main.js', '');
  symlinkSync('../../vars/deep', join(home.root, 'p/w/apps/api/.env'));
  symlinkSync('w/vars/above', join(home.root, 'p/.env.local'));
  linkSync(join(home.root, 'p/w/vars/hard'), join(home.root, 'p/w/apps/.env'));
  const { call } = toolsIn(home, 'p/w');
  expect((await call('read_file', { path: 'vars/deep' })).summary).toBe('private');
  expect((await call('search', { pattern: 'MARKER' })).summary).toBe('0 hits');
});

test('write_file replaces only what the model has seen', async () => {
  const home = makeHome();
  const file = home.write('w/a.txt', 'one\ntwo\n');
  const { call } = toolsIn(home, 'w', { allow: ['write'] });
  const write = async (content = 'model\n') => (await call('write_file', { path: 'a.txt', content })).summary;
  expect(await write()).toBe('not read yet');
  await call('read_file', { path: 'a.txt', max_lines: 1 });
  expect(await write()).toBe('only partly read');
  await call('read_file', { path: 'a.txt', start_line: 2 });
  home.write(file, 'one\nmine\n');
  expect(await write()).toBe('changed since it was read');
  await call('edit_file', { path: 'a.txt', old_text: 'one', new_text: '1' });
  expect([await write(), home.read(file)]).toEqual(['changed since it was read', '1\nmine\n']);
  await call('read_file', { path: 'a.txt' });
  expect([await write(), await write('again')]).toEqual(['wrote 6 B', 'wrote 5 B']);
  rmSync(file);
  expect([await write(), await write()]).toEqual(['deleted since it was read', 'wrote 6 B']);
});

test('an edit keeps the file itself, and is reported with its bytes and diff', async () => {
  const home = makeHome();
  const file = home.write('w/a.txt', 'a long line\n');
  linkSync(file, join(home.root, 'other'));
  const changes = [];
  const { call, events } = toolsIn(home, 'w', { allow: ['write'], onFileChange: (change) => changes.push(change) });
  await call('edit_file', { path: 'a.txt', old_text: 'long ', new_text: '' });
  expect(home.read('other')).toBe('a line\n');
  expect(changes).toEqual([{ path: file, before: Buffer.from('a long line\n'), after: Buffer.from('a line\n') }]);
  expect(events.at(-1).diff).toContain('-a long line\n+a line');
});

test.each([
  ['b\nc', 'B\nC', 'a\nB\r\nC\nd\r\ne'],
  ['a\nb\nc\nd', 'a\nnew\nb\nc\nd', 'a\nnew\nb\r\nc\nd\r\ne'],
  ['\nb\r\nc', '\nc', 'a\nc\nd\r\ne'],
  ['e', 'e\nf', 'a\nb\r\nc\nd\r\ne\r\nf'],
])('mixed line ends stay as they are: %j to %j', async (old_text, new_text, after) => {
  const home = makeHome();
  home.write('w/a', 'a\nb\r\nc\nd\r\ne');
  await toolsIn(home, 'w', { allow: ['write'] }).call('edit_file', { path: 'a', old_text, new_text });
  expect(home.read('w/a')).toBe(after);
});

test.each(['\r\r\n', '\r'])('a file whose lines end in %j can be edited, and stays as it is', async (end) => {
  const home = makeHome();
  home.write('w/a', `a${end}b${end}c`);
  await toolsIn(home, 'w', { allow: ['write'] }).call('edit_file', { path: 'a', old_text: 'a\nb', new_text: 'A\nB' });
  expect(home.read('w/a')).toBe(`A${end}B${end}c`);
});

test('arguments are taken as they were meant', async () => {
  const home = makeHome();
  makeRepository(home, 'w').commit('First', { '7': 'one\nTwo 2\n' });
  const { call } = toolsIn(home, 'w');
  expect((await call('read_file', { path: 7, start_line: '2', max_lines: '' })).output).toBe('Two 2');
  expect((await call('read_file', '{"path":"7","max_lines":" 1 "}')).summary).toBe('lines 1-1');
  expect((await call('search', { pattern: 'two', ignore_case: 'True', file_names: 'false' })).summary).toBe('1 hit');
  for (const args of ['["-n", 1, "--format=%s"]', '--format=%s'])
    expect((await call('git', { command: 'log', args })).output).toBe('First\n');
  expect((await call('read_file', { path: '7', start_line: 'None' })).ok).toBe(true);
  expect((await call('list_files', null)).ok).toBe(true);
  expect((await call('read_file', { path: '7', start_line: 'two' })).summary).toBe('bad arguments');
});

test('what a command leaves running can print, and lives until the toolbox closes', async () => {
  const home = makeHome();
  const { call, close } = toolsIn(home, 'w', { allow: ['shell'] });
  await call('shell', { command: `(${untilFile('go')}; seq 99999; touch alive; sleep 60) & echo $! > pid` });
  home.write('go', '');
  await expect.poll(() => home.has('w/alive')).toBe(true);
  const server = identify(Number(home.read('w/pid')));
  await close();
  expect(isAlive(server)).toBe(false);
});

test('a command can open its streams by name', async () => {
  const command = 'echo a > /dev/stderr; echo b > /dev/stderr; echo c | tee /dev/stdout; cat /dev/stdin';
  const { output } = await toolsIn(makeHome(), 'w', { allow: ['shell'] }).call('shell', { command });
  expect(output.split('\n').sort()).toEqual(['[exit 0]', 'a', 'b', 'c', 'c']);
});

test('output streams while a command runs, masked and bounded', async () => {
  const home = makeHome({ OPENAI_API_KEY: PROVIDER_KEY });
  home.write('w/key', PROVIDER_KEY);
  const { call, events } = toolsIn(home, 'w', { allow: ['shell'] });
  const live = () => events.flatMap((event) => (event.type === 'tool_output' ? event.text : [])).join('');
  const result = call('shell', { command: `seq 300000; cat key; echo; ${untilFile('go')}` }, 1000);
  await expect.poll(live, { timeout: 10_000 }).toContain('300000\n[hidden]\n');
  home.write('go', '');
  expect((await result).output.length).toBeLessThanOrEqual(1000);
  expect(live().length).toBeLessThan(50_000);
});

test("a caller's own tools can be all that there is", async () => {
  const run = async () => ({ ok: true, summary: 'set', output: 'Set.' });
  const remind = defineTool({ name: 'remind', description: '', input: v.object({}), summary: () => 'remind', run });
  const { names, call } = toolsIn(makeHome(), 'w', { allow: ['shell'], own: [remind], ownOnly: true });
  expect([await names(), (await call('remind', {})).output]).toEqual([['remind'], 'Set.']);
  expect((await call('shell', { command: 'true' })).summary).toBe('no such tool');
});
