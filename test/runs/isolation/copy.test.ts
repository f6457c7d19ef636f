import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { probeSandbox } from '../../../src/agents/sandbox/open-sandbox.ts';
import { edits, runs, withCoder } from '../../agents/acp/coder.ts';
import { makeRepository, serve } from '../../agents/setup.ts';
import { untilFile } from '../../helpers/home.ts';
import { needs, needsThat } from '../../helpers/needs.ts';
import { killWorker, untilLogged, untilWorkerGone } from '../runs.ts';
import { project } from './project.ts';

const LIST = 'find . -name .git -prune -o ! -type d -print | LC_ALL=C sort';

test('files that cannot be read are left out of the copy and its changes, and never overwritten', () => {
  const { home, commit, sh, cwd } = project();
  commit('First', { 'a.txt': 'one\n' });
  sh('echo mine > closed; chmod 0 closed');
  const subagent = (...args: string[]) => home.runAsUser('subagent', ...args);
  const isolated = (script: string) => {
    home.write('script', script);
    return JSON.parse(subagent('spawn', 'Do it', '--isolate', '--cwd', cwd, '--sync', '--json').stdout);
  };
  const run = isolated('ls; echo two > a.txt; touch locked; chmod 0 locked');
  expect([run.result, run.changes.files]).toEqual(['a.txt', 1]);
  expect(JSON.parse(subagent('diff', run.id, '--json').stdout).left_out).toEqual(['locked (unreadable)']);
  expect(subagent('apply', run.id).status).toBe(0);
  expect(subagent('apply', isolated('echo theirs | tee closed').id).stderr).toContain('Permission denied');
  expect(sh('chmod 600 closed; cat a.txt closed')).toBe('two\nmine');
});

test('the copy has uncommitted and untracked files, and no private or ignored ones', async () => {
  const { commit, sh, isolated, everything, copyOf } = project();
  commit('First', { 'a.txt': 'one\n', 'gone.txt': '', '.gitignore': 'dist\n', '.npmrc': 'MARKER' });
  sh('echo two > a.txt; rm gone.txt; echo new > new.txt; echo MARKER > .env; ln .env twin; mkdir dist; touch dist/x');
  sh('echo MARKER > real; ln -s real .env.local; echo mine > .git/info/exclude; touch mine');
  const before = everything();
  const run = await isolated(`${LIST}; cat a.txt; git status --short; git log --format=%s`);
  expect(run.result).toBe('./.gitignore\n./a.txt\n./new.txt\ntwo\n M a.txt\n D gone.txt\n?? new.txt\nFirst');
  expect(everything()).toBe(before);
  expect(run.changes).toBeUndefined();
  expect(existsSync(copyOf(run.id))).toBe(false);
});

test("a queued run's copy is made when it starts", async () => {
  const { home, cwd, commit } = project();
  commit('First', { 'a.txt': 'early\n' });
  home.write('script', `${untilFile('go')}; cat a.txt`);
  const first = await home.spawn('Wait', '--cwd', cwd);
  const second = await home.spawn('Read', '--isolate', '--cwd', cwd, '--after', first);
  home.write('repo/a.txt', 'late\n');
  home.write('go', '');
  expect(await home.arka('subagent', 'wait', second)).toBe('late\n');
});

describe('an unusual repository', () => {
  test('with no commit', async () => {
    const { home, git, isolated } = project();
    home.write('repo/a.txt', 'one\n');
    await home.arka('subagent', 'apply', (await isolated('echo two >> a.txt')).id);
    expect(home.read('repo/a.txt')).toBe('one\ntwo\n');
    await home.arka('subagent', 'apply', (await isolated('echo b > b.txt')).id, '--branch', 'work');
    expect(git('show', 'work:b.txt')).toBe('b');
  });

  test('with a submodule', async () => {
    const { home, sh, git, commit, isolated, subagent } = project();
    const library = makeRepository(home, 'library');
    library.commit('Library', { 'lib.txt': 'one\n' });
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.cwd, 'sub');
    commit('First');
    const { id } = await isolated('echo two >> sub/lib.txt');
    expect((await subagent('apply', id, '--branch', 'work')).stderr).toContain('files of the submodule sub');
    await home.arka('subagent', 'apply', id);
    expect(home.read('repo/sub/lib.txt')).toBe('one\ntwo\n');
    sh('rm -r sub; mkdir -p sub/.git');
    expect((await isolated('ls -A')).result).toBe('.git\n.gitmodules');
  });

  test('in mid-merge', async () => {
    const { home, sh, commit, isolated, gitData } = project();
    commit('First', { 'a.txt': 'one\n' });
    sh('git checkout -qb side; echo side > a.txt; git commit -qam s; git checkout -q main; echo main > a.txt');
    sh('git commit -qam m; git merge side || true');
    const before = gitData();
    const run = await isolated('grep -c "^<<<" a.txt; echo both > a.txt');
    await home.arka('subagent', 'apply', run.id);
    expect([run.result, home.read('repo/a.txt'), gitData()]).toEqual(['1', 'both\n', before]);
  });

  test('a linked worktree with SHA-256 names and CRLF files', async () => {
    const { home, sh, isolated } = project();
    sh('git init -q --object-format=sha256 ../main; cd ../main; git config core.autocrlf true; echo one > a.txt');
    sh('cd ../main; git add . 2>&1; git commit -qm First; git worktree add -q ../linked');
    const script = 'git status --short; printf "two\\r\\n" >> a.txt';
    const run = await isolated(script, join(home.root, 'linked'));
    expect(run).toMatchObject({ result: '', changes: { added: 1, removed: 0 } });
    await home.arka('subagent', 'apply', run.id, '--branch', 'work');
    expect(sh('git -C ../main cat-file -s work:a.txt')).toBe('8');
  });

  test('a subfolder', async () => {
    const { home, cwd, commit, isolated, copyOf } = project();
    commit('First', { 'web/a.txt': 'one\n' });
    const run = await isolated('pwd -P; echo two >> a.txt', join(cwd, 'web'));
    expect(run.result).toBe(join(copyOf(run.id), 'web'));
    await home.arka('subagent', 'apply', run.id);
    expect(home.read('repo/web/a.txt')).toBe('one\ntwo\n');
  });

  test('no repository, or an ignored folder, is refused, also for an agent that isolates', async () => {
    const { home, commit, subagent } = project();
    commit('First', { '.gitignore': 'scratch\n', 'scratch/a': '' });
    home.write('config/agents/coder.md', '---\ncommand: touch ran\nisolate: true\n---\n');
    for (const [args, cause] of [
      [['--isolate'], 'is not in a git repository'],
      [['--agent', 'coder'], 'is not in a git repository'],
      [['--isolate', '--cwd', 'repo/scratch'], 'ignores'],
    ] as const) {
      expect(await subagent('spawn', 'Do it', ...args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(cause),
      });
    }
    expect(await home.json('subagent', 'list')).toEqual([]);
  });
});

test('a killed run leaves nothing in the repository, and goes on in its copy, also after an apply', async () => {
  const { home, cwd, commit, finish, everything } = project();
  commit('First', { 'a.txt': 'one\n' });
  const before = everything();
  home.write('script', 'echo two >> a.txt; git commit -qam Two; git branch mine; echo half; sleep 60');
  const id = await home.spawn('Do it', '--isolate', '--cwd', cwd);
  await untilLogged(home, id, 'half');
  expect((await home.json('subagent', 'diff', id)).files).toMatchObject([{ path: 'a.txt', added: 1 }]);
  await killWorker(home, id);
  expect(await home.json('subagent', 'status', id)).toMatchObject({ outcome: 'lost', changes: { added: 1 } });
  expect(everything()).toBe(before);

  const again = await finish('echo three >> a.txt; git log --format=%s', 'resume', id, '--continue');
  expect(again).toMatchObject({ result: 'Two\nFirst', changes: { added: 2, review: 'pending' } });
  await home.arka('subagent', 'apply', id);
  expect(await home.arka('subagent', 'list')).toContain('(applied)');
  expect(await finish('echo four >> a.txt', 'resume', id, 'More')).toMatchObject({ changes: { added: 1 } });
  expect(home.read('repo/a.txt')).toBe('one\ntwo\nthree\n');
  await home.arka('subagent', 'apply', id);
  expect(home.read('repo/a.txt')).toBe('one\ntwo\nthree\nfour\n');
});

test('delete and prune keep changes that are not applied, unless forced', async () => {
  const { home, commit, isolated, subagent } = project();
  commit('First');
  const [one, other] = [await isolated('echo a > a'), await isolated('mkdir d; echo a > d/a; chmod a-w d')];
  expect(await home.arka('subagent', 'list')).toContain('(+1 −0 to review)');
  expect(await subagent('delete', one.id)).toMatchObject({ code: 1, stderr: expect.stringContaining('not applied') });
  expect(await home.arka('subagent', 'prune', '--older-than', '0.001s')).toContain('Pruned 0');
  await home.arka('subagent', 'delete', other.id, '--force');
  expect(await home.arka('subagent', 'prune', '--older-than', '0.001s', '--force')).toContain('Pruned 1');
  expect(readdirSync(join(home.subagents, '.changes'))).toEqual([]);
});

describe('with a model, in the sandbox', () => {
  beforeEach(async () => {
    if (process.platform === 'linux') needs('bwrap');
    needsThat(!(await probeSandbox({ PATH: process.env.PATH })).obstacle, 'a working sandbox');
  });
  const shell = (command: string): [string, unknown] => ['shell', { command }];

  test("it edits and runs tests unasked, on the project's dependencies and its own workspace package", async () => {
    const provider = await serve([
      {
        calls: [
          ['edit_file', { path: 'packages/own/index.js', old_text: '1', new_text: '2' }],
          shell(`node -p 'require("dep") + require("@app/own")' && mkdir node_modules/.cache && git status --short`),
          ['read_file', { path: 'node_modules/dep/index.js' }],
          ['git', { command: 'log', args: ['--oneline'] }],
          shell('echo no > node_modules/dep/index.js'),
          shell('echo no > ../../ledger/config'),
        ],
      },
      'Done',
    ]);
    const { home, sh, commit, isolated, everything } = project(provider.env);
    const files = { 'packages/own/index.js': 'module.exports = 1;\n', 'AGENTS.md': 'Use tabs.' };
    commit('First', { ...files, '.gitignore': 'node_modules/\n' });
    home.write('repo/node_modules/dep/index.js', 'module.exports = 40;');
    sh('mkdir node_modules/@app; ln -s ../../packages/own node_modules/@app/own');
    const before = everything();
    expect(await isolated('')).toMatchObject({ result: 'Done', changes: { files: 1, added: 1, removed: 1 } });
    const [, tests, read, log, ...refused] = provider.toolOutputs();
    expect(tests).toContain('42\n M packages/own/index.js');
    expect([read, log]).toEqual([expect.stringContaining('40'), expect.stringContaining('First')]);
    for (const output of refused) expect(output).toContain('It ran in the sandbox');
    expect(provider.requests[0].messages[0].content).toContain('Use tabs.');
    expect(everything()).toBe(before);
  });

  test('dependencies may be linked from elsewhere, as a folder or as one package', async () => {
    const provider = await serve([{ calls: [shell(`node -p 'require("dep") + require("linked")'`)] }, 'Done']);
    const { home, sh, commit, isolated } = project(provider.env);
    commit('First', { '.gitignore': 'node_modules\n' });
    home.write('shared/node_modules/dep/index.js', 'module.exports = 40;');
    home.write('linked/index.js', 'module.exports = 2;');
    home.write('linked/package.json', {});
    sh('ln -s ../shared/node_modules .; ln -s "$HOME/linked" node_modules/linked');
    await isolated('');
    expect(provider.toolOutputs()).toEqual([expect.stringMatching(/^42\n/)]);
  });

  test("a virtual environment's Python runs although it is not in PATH, and is asked for no colour", async () => {
    const provider = await serve([{ calls: [shell('.venv/bin/python')] }, 'Done']);
    const { home, commit, sh, isolated } = project(provider.env);
    commit('First', { '.gitignore': '.venv\n' });
    home.write('conda/bin/python', '#!/bin/sh\necho "$(cat "$HOME/conda/lib/os.py") $NO_COLOR"');
    home.write('conda/lib/os.py', 'found');
    sh('mkdir -p .venv/bin; chmod +x ~/conda/bin/python; ln -s ~/conda/bin/python .venv/bin');
    sh('echo "home = $HOME/conda/bin" > .venv/pyvenv.cfg');
    await isolated('');
    expect(provider.toolOutputs()).toEqual(['found 1\n[exit 0]']);
  });

  test('git works, and has no private file that is or was committed or staged', async () => {
    const calls = [
      shell('git status --short; git log --format=%s; git show HEAD~:a.txt'),
      shell('cat .npmrc; git cat-file --batch-all-objects --batch | grep -a MARK'),
    ];
    const provider = await serve([{ calls }, 'Done']);
    const { commit, sh, isolated } = project(provider.env);
    commit('First', { '.env': 'MARKER 1', '.npmrc': 'MARKER 2', 'a.txt': 'old\n' });
    sh('git rm -q .env; echo new > a.txt; git commit -qam Second; echo MARKER 3 > .env; git add .env; git reset -q');
    await isolated('');
    expect(provider.toolOutputs()).toEqual(['Second\nFirst\nold\n[exit 0]', expect.not.stringContaining('MARKER')]);
  });

  test("what names the person's folder by its whole path, as an editable install does, finds the run's code", async () => {
    needsThat(process.platform === 'linux', 'Linux');
    const provider = await serve([{ calls: [shell('echo new > src/code; cat "$(cat .venv/pkg.pth)/code"')] }, 'Done']);
    const { commit, sh, isolated } = project(provider.env);
    commit('First', { 'src/code': 'old\n', '.gitignore': '.venv\n' });
    sh('mkdir .venv; echo "$PWD/src" > .venv/pkg.pth');
    await isolated('');
    expect([provider.toolOutputs(), sh('cat src/code')]).toEqual([['new\n[exit 0]'], 'old']);
  });
});

test('what git ignores is named as left out, and kept', async () => {
  const { home, commit, isolated } = project();
  commit('First', { '.gitignore': 'dist\n' });
  const { id } = await isolated('mkdir dist; echo built > dist/report');
  const { files, left_out, copy } = await home.json('subagent', 'diff', id);
  expect([files, left_out, home.read(`${copy}/dist/report`)]).toEqual([[], ['dist/ (ignored by git)'], 'built\n']);
});

test("a run that a git hook spawned commits in its copy, not in the person's repository", async () => {
  const { home, cwd, commit, everything } = project();
  commit('First');
  const before = everything();
  home.write('script', 'echo a > a; git add a; git commit -qm Mine');
  const env = { GIT_DIR: join(cwd, '.git'), GIT_INDEX_FILE: join(cwd, '.git/index') };
  const { stderr } = await home.run(['subagent', 'spawn', 'Do it', '--isolate', '--sync'], { cwd, env });
  expect([stderr, everything()]).toEqual([expect.stringContaining('(+1 −0) wait for you'), before]);
});

test('a home folder that is a repository, and one that is too large, are refused', async () => {
  const { home, sh, cwd, subagent } = project();
  sh('git init -q .. 2>&1; dd if=/dev/null of=huge bs=1048576 seek=9000 2>&1');
  expect((await subagent('spawn', 'Do it', '--isolate')).stderr).toContain('a whole home folder');
  expect((await subagent('spawn', 'Do it', '--isolate', '--sync', '--cwd', cwd)).stderr).toContain('or 8 GiB');
  expect(readdirSync(join(home.subagents, '.changes'))).toEqual([]);
});

test('a cache merge moves the copy with its run, also under a new id', async () => {
  const { home, commit, isolated } = project();
  commit('First');
  const { id } = await isolated('echo new > b.txt');
  await untilWorkerGone(home, id);
  home.write(`.cache/fish-agent/subagents/${id}.json`, { id, task: 'Another', status: 'done' });
  renameSync(home.cache, join(home.root, '.cache/arka'));
  Object.assign(home.env, { CACHE_DIR: '', XDG_CACHE_HOME: join(home.root, '.cache') });
  const { stdout, stderr } = await home.run(['doctor', '--merge-cache']);
  await home.arka('subagent', 'apply', /is now (\w+)/.exec(stdout + stderr)[1]);
  expect(home.read('repo/b.txt')).toBe('new\n');
});

test('a worker that is killed as it makes the copy, or remakes it for a redo, loses nothing', async () => {
  const { home, cwd, sh, commit, finish, everything } = project();
  commit('First', { 'a.txt': 'one\n' });
  const kill = 'case "$*" in *checkout-index*) if rm "$HOME/kill" 2>/dev/null; then kill -9 $PPID; exit; fi;; esac';
  home.write('bin/git', `#!/bin/sh\n${kill}\nexec ${sh('command -v git')} "$@"\n`);
  sh('chmod +x ../bin/git');
  home.env.PATH = `${home.root}/bin:${home.env.PATH}`;
  const killed = async (...args: string[]) => {
    home.write('kill', '');
    const run = JSON.parse((await home.run(['subagent', ...args, '--sync', '--json'])).stdout);
    expect(run.outcome).toBe('lost');
    return run;
  };
  const before = everything();
  const { id } = await killed('spawn', 'Do it', '--isolate', '--cwd', cwd);
  expect(everything()).toBe(before);
  await finish('echo two >> a.txt', 'resume', id, '--continue');
  home.write('repo/b.txt', 'b\n');
  expect((await killed('redo', id)).changes).toMatchObject({ added: 1, review: 'pending' });
  expect((await finish('cat a.txt b.txt', 'resume', id, '--continue')).result).toBe('one\ntwo\nb');
});

test('a coding agent starts in the copy, edits it unasked, and asks to run a command', async () => {
  const { home, cwd, commit, copyOf } = project({});
  commit('First', { 'notes.txt': 'old\n' });
  const { heard, answers } = withCoder({ turns: [[edits('notes.txt'), runs('ls'), 'Done.']] }, '', home);
  const id = await home.spawn('Do it', '--agent', 'coder', '--cwd', cwd, '--isolate');
  await expect.poll(() => home.record(id).approval).toMatchObject({ summary: 'run a command', folder: copyOf(id) });
  expect([heard('room')[0].cwd, answers()]).toEqual([copyOf(id), ['allow_once']]);
});

test("Arka's own folders are not copied when they lie in the repository", async () => {
  const { home, cwd, commit, isolated } = project();
  commit('First', { 'a.txt': '' });
  home.env.CACHE_DIR = join(cwd, 'data');
  await isolated('echo b > b.txt');
  expect((await isolated('ls')).result).toBe('a.txt');
});
