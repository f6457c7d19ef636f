import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Home, makeHome } from '../helpers/home.ts';
import { makeRepository } from './setup.ts';
import { toolsIn } from './tools-in.ts';

function gitIn(home: Home, folder = 'repo') {
  const { call } = toolsIn(home, folder);
  return (line: string) => {
    const [command, ...args] = line.split(' ');
    return call('git', { command, args });
  };
}

test('log, show, diff and status read as git does', async () => {
  const home = makeHome();
  const { git, commit } = makeRepository(home);
  commit('First', { 'a.txt': 'one\n', 'src/b.txt': 'b\n' });
  git('switch', '-qc', 'side');
  commit('Side', { 'a.txt': 'two\n' });
  git('switch', '-q', 'main');
  git('merge', '--no-ff', '-qm', 'Merge', 'side');
  commit('Empty');
  home.write('repo/a.txt', 'three\n');
  const run = gitIn(home);
  for (const line of [
    'log',
    'log --oneline -n 2',
    'log -p',
    'log --no-merges --stat',
    'log --format=%s -- src',
    'log main~2..side a.txt',
    'log -Stwo --oneline',
    'log --merges',
    'show',
    'show side',
    'show HEAD~1',
    'show HEAD~2:a.txt',
    'diff',
    'diff HEAD~2 HEAD --stat',
    'diff --cached',
  ]) {
    expect((await run(line)).output.trim(), line).toBe(git(...line.split(' ')) || '(nothing)');
  }
  const summaries = await Promise.all(['log', 'diff', 'status'].map(async (line) => (await run(line)).summary));
  expect(summaries).toEqual(['4 commits', '1 file', '1 change']);
  expect((await gitIn(home, 'plain')('diff')).summary).toBe('not a git repository');
});

test('no route through history returns a secret', async () => {
  const home = makeHome();
  const { git, commit } = makeRepository(home, '.');
  const files = ['.env', 'app/.Env.local', 'app/deep/.ssh/work', 'config/mcp.json', 'app/ü "q".env'];
  const all = (text) => Object.fromEntries(files.map((file) => [file, text]));
  const pem = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs8', format: 'pem' });
  commit('First', { ...all('MARKER=1\n'), 'app/a.txt': 'plain\n', 'deploy.txt': pem });
  const lines = pem.split('\n');
  commit('Second', { ...all('MARKER=2\n'), 'deploy.txt': lines.toSpliced(12, 1).join('\n') });
  for (const file of files) home.write(file, 'MARKER=3\n');
  const blob = git('rev-parse', 'HEAD:.env');
  git('tag', 'blob', blob);
  const run = gitIn(home, '.');
  const routes = [
    'log -p',
    'log -p --all',
    'log -p -- app',
    'log -p -- *',
    'show',
    'show HEAD~1',
    'diff',
    'diff -- app',
    'diff HEAD~1',
    'diff .env app/a.txt',
    'show HEAD:.env',
    'show :.env',
    'show :0:.env',
    'show HEAD:app/../.env',
    'show HEAD:config/mcp.json',
    'show HEAD:deploy.txt',
    `show ${blob}`,
    'show blob',
    'diff HEAD:config HEAD~1:config',
    'log -L1,1:.env',
    'log -p --full-diff app/a.txt',
    'log -p -- :(top).env',
    'diff --no-index .env app/a.txt',
  ];
  for (const line of routes) {
    const { output } = await run(line);
    expect(output, line).not.toContain('MARKER');
    expect(
      lines.filter((key) => key.length > 40 && output.includes(key)),
      line,
    ).toEqual([]);
  }
  expect((await run('log -p -- app')).output).toContain('+plain');
  expect((await run('log -SMARKER')).summary).toBe('0 commits');
});

test('in a subfolder, git stays there', async () => {
  const home = makeHome();
  const { commit } = makeRepository(home);
  commit('Both', { 'top.txt': 'OUTSIDE\n', 'sub/in.txt': 'inside\n', 'sub/.env': 'OUTSIDE=1\n' });
  commit('OUTSIDE only', { 'top.txt': 'OUTSIDE 2\n' });
  home.write('repo/top.txt', 'OUTSIDE 3\n');
  home.write('repo/sub/.env', 'OUTSIDE=2\n');
  const run = gitIn(home, 'repo/sub');
  for (const line of [
    'log -p',
    'show',
    'show HEAD~1',
    'diff',
    'status',
    'diff -- ..',
    'log -p -- :/',
    'show HEAD:../top.txt',
  ])
    expect((await run(line)).output, line).not.toMatch(/OUTSIDE|top\.txt/);
  expect((await run('show HEAD:top.txt')).ok).toBe(false);
  expect((await run('show HEAD:in.txt')).output).toBe('inside\n');
  expect((await run('log -p')).output).toContain('+inside');
});

test('git writes nothing, and runs no program that the repository names', async () => {
  const home = makeHome();
  const { cwd, git, commit } = makeRepository(home);
  const inner = makeRepository(home, 'repo/module');
  inner.commit('Inner', { '.gitattributes': '* filter=inner\n', 'm.txt': 'm\n' });
  commit('First', { '.gitattributes': 'a.txt filter=o=d.d diff=x\nb.txt filter=p\n', 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const signed = git('cat-file', 'commit', 'HEAD').replace(
    '\n\n',
    '\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n',
  );
  git('update-ref', 'HEAD', git('hash-object', '-w', '-t', 'commit', home.write('signed', `${signed}\n`)));
  const program = home.write('repo/.git/hooks/post-index-change', `#!/bin/sh\necho "$@" >> ${home.root}/ran\n`);
  chmodSync(program, 0o755);
  const keys = ['core.fsmonitor', 'core.pager', 'diff.external', 'diff.x.command', 'diff.x.textconv', 'gpg.program'];
  for (const key of [...keys, 'filter.o=d.d.clean', 'filter.p.process']) git('config', key, program);
  for (const key of ['log.showSignature', 'filter.p.required', 'status.submoduleSummary']) git('config', key, 'true');
  for (const key of ['format.pretty', 'pretty.mine']) git('config', key, '%G?');
  git('config', 'diff.submodule', 'diff');
  inner.git('config', 'filter.inner.clean', program);
  home.write('repo/a.txt', 'z\n');
  for (const file of ['b.txt', 'module/m.txt']) utimesSync(join(cwd, file), 1, 1);
  const index = readFileSync(join(cwd, '.git/index'));

  const run = gitIn(home);
  for (const line of ['status', 'diff', 'diff HEAD --stat', 'log -p', 'log -Sa', 'show', 'show HEAD:a.txt'])
    expect((await run(line)).ok, line).toBe(true);
  for (const line of [
    'log --format=%G?',
    'log --format=%+GS',
    'log --pretty=mine',
    'log --show-signature',
    'diff --output=out',
    'diff --ext-diff',
    'show --textconv',
  ])
    expect((await run(line)).ok, line).toBe(false);
  expect((await run('diff --name-only')).output).toBe('a.txt\n');
  expect([home.has('ran'), home.has('repo/out')]).toEqual([false, false]);
  expect(readFileSync(join(cwd, '.git/index'))).toEqual(index);
  git('log');
  expect(home.has('ran')).toBe(true);
});

test('a partial clone fetches nothing', async () => {
  const home = makeHome();
  const { cwd, git, commit } = makeRepository(home);
  commit('First', { 'a.txt': 'a\n' });
  git('config', 'uploadpack.allowFilter', 'true');
  git('clone', '-qn', '--filter=blob:none', `file://${cwd}`, '../partial');
  git('-C', '../partial', 'config', 'remote.origin.uploadpack', `touch ${home.root}/ran; git-upload-pack`);
  expect((await gitIn(home, 'partial')('log -p')).ok).toBe(false);
  expect(home.has('ran')).toBe(false);
});

test.each(['shallow', 'packed-refs', 'commondir', 'info/grafts', 'objects/info/alternates'])(
  'a complaint does not quote the .env that .git/%s links to',
  async (name) => {
    const home = makeHome();
    const { cwd, commit } = makeRepository(home);
    commit('First', { 'a.txt': 'a\n' });
    symlinkSync(home.write('repo/.env', 'DB=canary/x\n'), join(cwd, '.git', name));
    const run = gitIn(home);
    for (const line of ['log', 'status', 'show HEAD:gone.txt'])
      expect(JSON.stringify(await run(line)), line).not.toContain('canary');
  },
);

test('a complaint about the arguments is given whole', async () => {
  const home = makeHome();
  const { commit } = makeRepository(home);
  expect((await gitIn(home)('log')).output).toContain("'main' does not have any commits yet");
  commit('First', { 'a.txt': 'a\n' });
  expect((await gitIn(home)('show HEAD:gone.txt')).output).toContain("gone.txt' does not exist in 'HEAD'");
});
