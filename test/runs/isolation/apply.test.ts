import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChanges } from '../../../src/runs/isolation/apply-changes.ts';
import { readChanges } from '../../../src/runs/isolation/changes.ts';
import { LINES, project, withLine } from './project.ts';

const setLine = (number: number, text: string) => `sed 's/^line ${number}$/${text}/' a.txt > t; mv t a.txt`;

test("apply keeps the person's edits from before and after, and their index, stash and branch", async () => {
  const { home, sh, commit, isolated, gitData, subagent, copyOf } = project();
  commit('First', { 'a.txt': LINES });
  sh(`echo s >> a.txt; git stash -q; ${setLine(2, 'staged')}; git add a.txt`);
  const { id } = await isolated(setLine(20, 'run'));
  sh(`${setLine(10, 'later')}; chmod 640 a.txt`);
  const before = gitData();
  expect(await home.arka('subagent', 'apply', id)).toContain('1 file, +1 −1');
  expect(home.read('repo/a.txt')).toBe(withLine(20, 'run', withLine(10, 'later', withLine(2, 'staged'))));
  expect([gitData(), sh('ls -l a.txt').slice(0, 10), existsSync(copyOf(id))]).toEqual([before, '-rw-r-----', false]);
  expect((await subagent('diff', id)).stdout).toContain('-line 20\n+run');
  expect((await subagent('apply', id)).stderr).toContain('already applied');
});

test('commits, renames, deletes, modes, binaries, links and odd names are all in diff and apply', async () => {
  const { home, sh, commit, isolated } = project();
  commit('First', { 'a.txt': LINES, 'old/gone': 'x\n', 'run.sh': 'true\n', file: 'f\n', 'dir/in': 'i\n', kind: 'k\n' });
  const { id } = await isolated(`git mv a.txt b.txt; git commit -qm Move; rm -r old file dir kind; chmod +x run.sh
    printf '\\0\\377' > bin; ln -s b.txt kind; mkdir file; echo 1 > file/in; echo 2 > dir; echo 3 > '-é "*\n'
    git init -q inner; echo 4 > inner/x`);
  sh(setLine(2, 'mine'));
  const { files } = await home.json('subagent', 'diff', id);
  expect(files.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    ...['added -é "*\n', 'renamed b.txt', 'added bin', 'added dir', 'deleted dir/in', 'deleted file', 'added file/in'],
    ...['added inner/x', 'changed kind', 'deleted old/gone', 'changed run.sh'],
  ]);
  expect(files.at(-1).diff).toContain('new mode 100755');
  expect(await home.arka('subagent', 'diff', id, '--stat')).toMatch(/a\.txt → b\.txt\nadded +binary +bin\n/);
  await home.arka('subagent', 'apply', id);
  expect(home.read('repo/b.txt')).toBe(withLine(2, 'mine'));
  const check =
    'test -x run.sh; test ! -e old -a ! -e a.txt -a ! -e inner/.git; readlink kind; cat file/in dir ./-* inner/x';
  expect(sh(`${check}; od -An -tx1 bin`)).toMatch(/^b.txt\n1\n2\n3\n4\n +00 +ff$/);
});

test('a conflict changes nothing, and a branch is a way out', async () => {
  const { home, sh, git, commit, isolated, everything, subagent } = project();
  commit('First', { 'a.txt': LINES });
  sh(`${setLine(2, 'mine')}; echo private thoughts > notes`);
  const { id } = await isolated(`${setLine(20, 'run')}; echo b > b.txt`);
  sh(setLine(20, 'person'));
  const before = everything();
  const { code, stderr } = await subagent('apply', id);
  expect([code, everything()]).toEqual([1, before]);
  expect(stderr).toMatch(/conflict with yours in a\.txt\n.*subagent redo .*--branch/s);

  for (const name of ['main', 'a b', '-x', ''])
    expect((await subagent('apply', id, '--branch', name)).code).not.toBe(0);
  const status = git('status', '--short', '--branch');
  await home.arka('subagent', 'apply', id, '--branch', 'work');
  expect(git('log', '--format=%s', 'work')).toBe('Do it\nUncommitted work that the next commit builds on\nFirst');
  expect(git('diff', '--numstat', 'work~', 'work')).toBe('1\t1\ta.txt\n1\t0\tb.txt');
  expect(git('ls-tree', '--name-only', 'work')).toBe('a.txt\nb.txt');
  expect([git('status', '--short', '--branch'), git('fsck', '--strict')]).toEqual([status, '']);
});

test("a redo works on today's files, and its marks are never applied", async () => {
  const { home, sh, commit, isolated, finish, subagent } = project();
  commit('First', { 'a.txt': LINES });
  const { id } = await isolated(`${setLine(20, 'run')}; echo b > b.txt`);
  sh(`${setLine(20, 'person')}; echo c > c.txt; git add .; git commit -qm Second`);
  const lazy = await finish('cat b.txt c.txt; grep -A4 "^<<<" a.txt', 'redo', id, 'Keep both');
  expect(lazy.result).toBe('b\nc\n<<<<<<< person\nperson\n=======\nrun\n>>>>>>> sub-agent');
  expect(home.read('prompt')).toMatch(/Keep both\n\nYou both changed.*\n- a\.txt/);
  expect((await subagent('apply', id)).stderr).toContain('conflict with yours in a.txt');
  await finish('grep -v "^[<=>]" a.txt > t; mv t a.txt', 'resume', id, 'Settle it');
  await home.arka('subagent', 'apply', id);
  expect([home.read('repo/a.txt'), home.read('repo/b.txt')]).toEqual([withLine(20, 'person\nrun'), 'b\n']);
});

test('nothing that the run wrote runs a program, or lands outside or in a private file', async () => {
  const { home, sh, commit, isolated, gitData } = project();
  commit('First', { 'a.txt': LINES });
  home.write('repo/.env', 'mine');
  const program = 'touch $HOME/ran';
  for (const key of ['filter.x.clean', 'filter.x.smudge', 'diff.x.textconv', 'merge.x.driver']) {
    sh(`git config --global ${key} '${program}'`);
  }
  const script = `${setLine(20, 'run')}; echo theirs > .env; ln -s "$HOME" out; ln -s ../.. up; ln -s .env peek
    git init -q inner; echo x > inner/x; git -C inner config core.fsmonitor '${program}'
    git config core.fsmonitor '${program}'; git config core.worktree "$HOME"
    echo '* filter=x diff=x merge=x' > .gitattributes`;
  await home.arka('subagent', 'apply', (await isolated(script)).id, '--branch', 'work');
  const { id } = await isolated(script);
  sh(setLine(2, 'mine'));
  const before = gitData();
  const { files, left_out } = await home.json('subagent', 'diff', id);
  expect(files.map(({ path }) => path)).toEqual(['.gitattributes', 'a.txt', 'inner/x']);
  expect(left_out.map((what) => what.split(' ')[0])).toEqual(['.env', 'out', 'peek', 'up']);
  await home.arka('subagent', 'apply', id);
  expect([home.has('ran'), home.read('repo/.env'), home.has('repo/out')]).toEqual([false, 'mine', false]);
  expect(gitData()).toBe(before);
});

test('apply keeps aside what it leaves out, but not a large build, until the run is deleted', async () => {
  const { home, commit, isolated, subagent, copyOf } = project();
  commit('First', { 'a.txt': LINES, '.gitignore': 'out\ntarget\n*.log\n' });
  const { id } = await isolated(`${setLine(20, 'run')}; mkdir out target logs; echo new > .env
    echo report > 'out/q (1)'; echo ran > logs/a.log; dd of=target/big bs=1 count=0 seek=70000000`);
  const kept = /left out is in (.*)/.exec((await subagent('apply', id)).stderr)[1];
  const texts = ['.env', 'out/q (1)', 'logs/a.log'].map((path) => home.read(`${kept}/${path}`));
  expect([texts.join(''), home.has(`${kept}/target`), home.has(copyOf(id))]).toEqual([
    'new\nreport\nran\n',
    false,
    false,
  ]);
  expect((await subagent('diff', id)).stderr).toContain(kept);
  await subagent('delete', id);
  expect(home.has(kept)).toBe(false);
});

test("apply overwrites no ignored file, and writes through no link of the person's", async () => {
  const { home, sh, commit, isolated, subagent } = project();
  commit('First', { '.gitignore': 'local\nout\n', local: 'mine\n' });
  sh('mkdir ../elsewhere; ln -s ../elsewhere out');
  const { id } = await isolated(': > .gitignore; echo theirs > local; mkdir out; echo x > out/x');
  expect((await subagent('apply', id)).stderr).toContain('conflict with yours in local, out');
  expect([home.read('repo/local'), home.has('elsewhere/x')]).toEqual(['mine\n', false]);
});

test('a file that cannot be written takes the others back', async () => {
  const { home, commit, isolated, everything, subagent } = project();
  commit('First', { 'a.txt': 'one\n', 'z/in': 'in\n', '.gitignore': '*.log\n' });
  const { id } = await isolated('echo two >> a.txt; rm -r z; echo file > z');
  home.write('repo/z/kept.log', 'mine');
  const before = everything();
  expect((await subagent('apply', id)).stderr).toContain('z cannot be written');
  expect([everything(), home.record(id).changes.review]).toEqual([before, 'pending']);
});

test.each([1, 2, 3])('an apply that is killed at file %i is taken back by the next command', async (count) => {
  const { home, commit, isolated, everything } = project();
  commit('First', { a: 'a\n', b: 'b\n', gone: 'gone\n' });
  const { id } = await isolated('echo 1 >> a; echo 2 >> b; mkdir new; echo 3 > new/c; rm gone');
  const before = everything();
  const killer = home.write(
    'killer.cjs',
    `const fs = require('node:fs'), rename = fs.renameSync; let left = ${count};
    fs.renameSync = (from, to) => from.endsWith('.arka-staged') && --left === 0 ? process.kill(process.pid, 9) : rename(from, to);`,
  );
  expect((await home.run(['subagent', 'apply', id], { env: { NODE_OPTIONS: `-r ${killer}` } })).code).toBe(null);
  expect(everything()).not.toBe(before);
  expect((await home.run(['doctor'])).stdout).toContain('was cut short');
  await home.arka('subagent', 'list');
  expect(everything()).toBe(before);
  await home.arka('subagent', 'apply', id);
  expect(home.read('repo/new/c')).toBe('3\n');
});

test('runs that are applied at the same moment all land', async () => {
  const { home, commit, isolated } = project();
  commit('First', { 'a.txt': LINES });
  const runs = [await isolated(setLine(5, 'a')), await isolated(setLine(15, 'b')), await isolated(setLine(25, 'c'))];
  await Promise.all(runs.map(({ id }) => home.arka('subagent', 'apply', id)));
  expect(home.read('repo/a.txt')).toBe(withLine(5, 'a', withLine(15, 'b', withLine(25, 'c'))));
});

test('changes outlive a rewritten and pruned history', async () => {
  const { home, sh, commit, isolated } = project();
  commit('First', { 'a.txt': LINES, 'd/b.txt': 'b\n' });
  const { id } = await isolated(setLine(20, 'run'));
  sh(`${setLine(2, 'mine')}; echo c > d/b.txt; git commit -qa --amend -m New`);
  sh('git reflog expire --expire=now --all; git gc -q --prune=now');
  await home.arka('subagent', 'apply', id);
  expect(home.read('repo/a.txt')).toBe(withLine(20, 'run', withLine(2, 'mine')));
});

test('only a person applies, and only what they saw; discard drops the copy', async () => {
  const { home, commit, isolated, copyOf } = project();
  commit('First');
  const { id } = await isolated('echo a > a');
  expect((await home.run(['subagent', 'apply', id], { env: { ARKA_JOB: 'x.' } })).stderr).toContain('only a person');
  const { version } = await readChanges(home.context(), id);
  home.write(join(copyOf(id), 'a'), 'other');
  await expect(applyChanges(home.context(), id, { version })).rejects.toThrow('not those you saw');
  await home.arka('subagent', 'discard', id);
  expect([home.has('repo/a'), existsSync(copyOf(id))]).toEqual([false, false]);
  await home.arka('subagent', 'delete', id);
});
