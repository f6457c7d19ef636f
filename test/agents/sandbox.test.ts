import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { probeSandbox } from '../../src/agents/sandbox/open-sandbox.ts';
import { makeScratch } from '../../src/agents/sandbox/scratch.ts';
import { withExactFile } from '../../src/agents/tools/files/exact-path.ts';
import { processesWith } from '../../src/base/processes/process-tree.ts';
import { makeHome } from '../helpers/home.ts';
import { needs, needsThat } from '../helpers/needs.ts';
import { makeRepository } from './setup.ts';
import { toolsIn } from './tools-in.ts';

/** A worktree among Arka's folders, which borrows the repository's dependencies and git data. */
function isolated(env = {}) {
  const home = makeHome(env);
  const { cwd: original, git, commit } = makeRepository(home);
  commit('First', { 'a.txt': 'one\n', '.gitignore': 'node_modules\n' });
  git('remote', 'add', 'origin', 'https://me:MARKER@example.invalid/a.git');
  for (const path of ['repo/.env', 'repo/node_modules/dep/.env', '.zshrc', 'config/notes']) home.write(path, 'MARKER');
  home.write('repo/node_modules/dep/index.js', 'module.exports = 42;');
  home.write('repo/node_modules/.cache/old', '');
  const root = join(home.cache, 'copy');
  git('worktree', 'add', '-q', '--detach', root);
  symlinkSync(join(original, 'node_modules'), join(root, 'node_modules'));
  const asked = [];
  const approve = async (request) => ({ approved: asked.push(request) > 0 });
  const isolation = { root, original, readOnly: [join(original, 'node_modules'), join(original, '.git')] };
  const open = () => {
    const tools = toolsIn(home, 'cache/copy', { allow: [], approve, isolation });
    return { ...tools, sh: (command, more = {}) => tools.call('shell', { command, ...more }) };
  };
  return { home, original, root, asked, open };
}

const connecting = (address) => `node -e 'net.connect(${JSON.stringify(address)}).pipe(process.stdout)'`;

describe('in the sandbox', () => {
  beforeEach(async () => {
    if (process.platform === 'linux') needs('bwrap');
    needsThat(!(await probeSandbox({ PATH: process.env.PATH })).obstacle, 'a working sandbox');
  });

  test('files are changed and commands run unasked, with dependencies and git', async () => {
    const { home, asked, open } = isolated();
    const { call, sh } = open();
    expect((await call('edit_file', { path: 'a.txt', old_text: 'one', new_text: 'two' })).ok).toBe(true);
    const line = `node -p 'require("dep")' > b.txt && touch $TMPDIR/x && git status --short > /dev/stderr`;
    expect((await sh(line)).output).toBe(' M a.txt\n?? b.txt\n[exit 0]');
    expect((await call('git', { command: 'status' })).summary).toBe('2 changes');
    expect((await call('read_file', { path: 'node_modules/dep/index.js' })).ok).toBe(true);
    expect((await call('write_file', { path: 'node_modules/new.js', content: '' })).summary).toBe('read-only');
    expect([home.read('cache/copy/b.txt'), asked]).toEqual(['42\n', []]);
  });

  test('writing elsewhere and reading what is private fail, and the model is told why', async () => {
    const { home, original, open } = isolated();
    const { sh } = open();
    await sh(`ln -s ${original} out`);
    for (const path of ['../x', '~/x', `${original}/.git/hooks/x`, 'out/x', 'node_modules/x', '.git']) {
      expect(await sh(`echo x > ${path}`), path).toMatchObject({
        ok: false,
        output: expect.stringContaining('sandbox'),
      });
    }
    for (const path of ['out/.env', 'node_modules/dep/.env', '~/.zshrc', `${home.config}/notes`]) {
      expect(await sh(`cat ${path}`), path).toMatchObject({ ok: false, output: expect.stringContaining('sandbox') });
    }
    expect((await sh(`git remote -v; cat ${original}/.git/config`)).output).not.toContain('MARKER');
  });

  test("the host's servers are out of reach, unless the person lets a command out", async () => {
    const { home, original, root, asked, open } = isolated();
    const addresses = [];
    for (const place of [{ port: 0, host: '127.0.0.1' }, join(home.root, 's'), join(original, '.git/s')]) {
      const server = createServer((socket) => socket.end('REACHED')).listen(place);
      onTestFinished(() => void server.close());
      await once(server, 'listening');
      addresses.push(typeof place === 'string' ? place : { ...place, port: server.address().port });
    }
    const { sh } = open();
    for (const address of addresses) expect((await sh(connecting(address))).ok).toBe(false);
    expect((await sh(connecting(addresses[0]), { outside_sandbox: true })).output).toContain('REACHED');
    expect(asked).toMatchObject([{ summary: 'run, outside the sandbox, a command', folder: root }]);
  });

  test('a server outlives its command and a timeout, but not the run', async () => {
    needsThat(process.platform === 'linux', 'Linux');
    const { home, open } = isolated();
    const { sh, close } = open();
    expect([(await sh('touch node_modules/.cache/x')).ok, home.has('repo/node_modules/.cache/x')]).toEqual([
      true,
      false,
    ]);
    const server = `net.createServer((s) => s.end(console.log(1) ?? "OWN")).listen(8123, () => fs.writeFileSync("up", ""))`;
    await sh(`node -e '${server}' & until [ -e up ]; do sleep 0.02; done`);
    expect((await sh('echo half; sleep 60', { timeout_seconds: 1 })).output).toBe('half\n[stopped after 1 s]');
    expect((await sh(connecting({ port: 8123 }))).output).toBe('OWN\n[exit 0]');
    expect((await sh('exec env -i sleep 60', { timeout_seconds: 1 })).summary).toBe('stopped after 1 s');
    expect((await sh('sleep 60 & exit 3')).summary).toBe('exit 3');
    await close();
    expect(processesWith(`HOME=${home.root}`)).toEqual([]);
  });
});

test("a killed worker's temporary folder is cleared by the next sandbox, and a live one's is kept", () => {
  const home = makeHome();
  vi.stubEnv('TMPDIR', home.root);
  onTestFinished(() => void vi.unstubAllEnvs());
  const [dead, live] = [spawnSync('true').pid, process.pid].map((pid) => `arka-sandbox-${pid}-x/pipe`);
  for (const path of [dead, live]) home.write(path, '');
  makeScratch();
  expect([home.has(dead), home.has(live)]).toEqual([false, true]);
});

test('with no sandbox, a note says why and every command asks', async () => {
  needsThat(process.platform === 'linux', 'Linux');
  const { home, asked, open } = isolated();
  home.env.PATH = '/nowhere';
  const { sh, call, events } = open();
  await sh('echo hi');
  await call('write_file', { path: 'b.txt', content: 'b' });
  expect(asked).toMatchObject([{ grant: 'shell' }]);
  expect(events[0].text).toContain('apt install bubblewrap');
  expect((await home.run(['doctor'])).stdout).toContain('apt install bubblewrap');
});

test('a checked path that has become a link is not followed', () => {
  const home = makeHome();
  home.write('other/a', '');
  symlinkSync('other', join(home.root, 'folder'));
  symlinkSync('other/a', join(home.root, 'file'));
  for (const path of ['folder/a', 'file']) expect(() => withExactFile(join(home.root, path), 0, () => {})).toThrow();
});
