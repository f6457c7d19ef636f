import { expect, test } from 'vitest';
import { untilFile } from '../../helpers/home.ts';
import { project } from './project.ts';

function chain() {
  const made = project();
  made.commit('First', { 'a.txt': 'one\n' });
  const following = (id: string, script: string, ...more: string[]) =>
    made.finish(script, 'spawn', 'Go on', '--cwd', made.cwd, '--after', id, ...more);
  return { ...made, following };
}

test('a run builds on the unapplied changes of those before it, and is applied after them', async () => {
  const { home, sh, isolated, following, subagent } = chain();
  const first = await isolated('echo first > new.txt');
  const second = await following(first.id, 'echo second >> new.txt', '--isolate');
  expect(home.read('prompt')).toContain(`${first.id} are already in this folder`);
  const third = await following(second.id, 'cp new.txt last.txt', '--isolate');
  expect([second.changes, third.changes]).toMatchObject([
    { files: 1, added: 1 },
    { files: 1, added: 2 },
  ]);
  expect((await subagent('apply', second.id)).stderr).toContain(`builds on the changes of ${first.id}`);
  await subagent('apply', third.id, '--branch', 'all');
  expect(sh('git diff --name-only HEAD all')).toBe('last.txt\nnew.txt');
  for (const { id } of [first, second]) await subagent('apply', id);
  expect(home.read('repo/new.txt')).toBe('first\nsecond\n');
});

test("a discarded run's changes are not applied with the next one's", async () => {
  const { home, sh, isolated, following, subagent } = chain();
  const first = await isolated('echo first > new.txt');
  const second = await following(first.id, 'cp new.txt a.txt', '--isolate');
  home.write('script', untilFile('go'));
  await subagent('resume', first.id, 'Once more');
  expect((await subagent('apply', second.id)).stderr).toContain('builds on');
  home.write('go', '');
  await subagent('wait', first.id);
  await subagent('discard', first.id);
  await subagent('apply', second.id);
  expect(sh('git status --short; cat a.txt')).toBe('M a.txt\nfirst');
});

test('a run that cannot have the earlier changes is told so, and so is the person', async () => {
  const { home, sh, isolated, following, subagent } = chain();
  const first = await isolated('echo theirs > a.txt');
  sh('echo mine > a.txt');
  for (const more of [['--isolate'], []]) {
    const next = await following(first.id, 'cat a.txt', ...more);
    expect(next.result.trim()).toBe('mine');
    for (const text of [home.read('prompt'), (await subagent('logs', next.id)).stdout]) {
      expect(text).toContain(`${first.id} are not in this folder`);
    }
  }
});
