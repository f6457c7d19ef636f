import { expect, test } from 'vitest';
import { BINDINGS } from '../../../src/dashboard/parts.ts';
import { openDashboard, selectedRow } from '../../helpers/dashboard.ts';
import { LINES, project, withLine } from '../../runs/isolation/project.ts';

const EDIT = 'sed s/^line.20$/theirs/ a.txt > b && mv b a.txt; echo "const one = 1;" > new.ts';

/** An isolated run that has changed line 20 and added a file, and the dashboard on it. */
async function unreviewed(args: string[] = []) {
  const made = project();
  made.commit('First', { 'a.txt': LINES });
  const { id } = await made.isolated(EDIT);
  const screen = await openDashboard(made.home, { args, columns: 80, rows: 24 });
  screen.press('2');
  await selectedRow(screen, '+2 −1');
  return { ...made, id, screen };
}

test('Needs you leads to the files and the diff, and A applies them beside uncommitted work', async () => {
  const { home, screen, id } = await unreviewed();
  home.write('repo/a.txt', withLine(2, 'mine'));
  screen.press('!');
  await selectedRow(screen, 'To review: ');
  screen.press('v');
  const shown = await screen.waitFor('+theirs');
  expect(shown).toMatch(
    /\+2 −1 in 2 files[\s\S]*M a\.txt +\+1 −1[\s\S]*A new\.ts[\s\S]* 20 -line 20[\s\S]* 20 \+theirs/,
  );
  expect(shown).toContain('A apply  X discard  C comment  b branch  R redo');
  screen.press('A');
  await screen.waitFor(/Nothing needs you[\s\S]*is applied to repo/);
  expect(home.read('repo/a.txt')).toBe(withLine(20, 'theirs', withLine(2, 'mine')));
  expect(home.record(id).changes.review).toBe('applied');
});

test('from the list, A and X ask first', async () => {
  const { home, screen, id } = await unreviewed();
  screen.press('A');
  await screen.waitFor('Apply +2 −1 in 2 files');
  screen.press('n', 'd');
  await screen.waitFor('Apply or discard its changes first');
  screen.press('X');
  await screen.waitFor('Discard +2 −1 in 2 files');
  screen.press('y');
  await selectedRow(screen, 'discarded');
  expect([home.read('repo/a.txt'), home.record(id).changes.review]).toEqual([LINES, 'discarded']);
});

test('a conflict changes nothing, and b puts the work on a branch', async () => {
  const { home, screen, git } = await unreviewed();
  home.write('repo/a.txt', withLine(20, 'mine'));
  screen.press('v');
  await screen.waitFor('+theirs');
  screen.press('A');
  await screen.waitFor(/conflict with yours in a\.txt[\s\S]*R has it redo[\s\S]*b puts the work/);
  screen.type('bfix\r');
  await selectedRow(screen, 'branched');
  expect(git('show', 'fix:a.txt')).toContain('theirs');
  expect([home.read('repo/a.txt'), home.has('repo/new.ts')]).toEqual([withLine(20, 'mine'), false]);
});

test("R redoes the work on today's files, and C sends the run back with a comment", async () => {
  const { home, screen } = await unreviewed();
  home.write('repo/a.txt', withLine(20, 'mine'));
  home.write('script', `printf '%s' '${withLine(20, 'both\nof\nus')}' > a.txt`);
  screen.press('R');
  await selectedRow(screen, '+4 −1');
  home.write('script', 'rm new.ts');
  screen.press('v');
  await screen.waitFor(/-mine[\s\S]*\+both/);
  screen.type('CDrop the new file\r');
  await selectedRow(screen, '+3 −1');
  expect(home.read('prompt')).toContain('Drop the new file');
});

test('R redoes a run from Needs you too', async () => {
  const { home, screen, id } = await unreviewed();
  screen.press('!');
  await screen.waitFor('To review');
  screen.press('R');
  await expect.poll(() => home.record(id)).toMatchObject({ status: 'done', attempt: 2 });
});

test('what changed after it was shown is not applied', async () => {
  const { home, screen, id, copyOf } = await unreviewed();
  screen.press('v');
  await screen.waitFor('+theirs');
  home.write(`${copyOf(id)}/unseen.txt`, 'Unseen\n');
  screen.press('A');
  await screen.waitFor('not those you saw');
  expect(home.has('repo/unseen.txt')).toBe(false);
});

test('a review stays on its run when that leaves Needs you', async () => {
  const { home, screen, isolated, id } = await unreviewed();
  const second = await isolated('echo other > other.txt');
  await screen.waitFor('2 need you');
  screen.press('!');
  await selectedRow(screen, '+1 −0');
  screen.press('v');
  await screen.waitFor('+other');
  await home.arka('subagent', 'discard', second.id);
  await screen.waitFor('Its changes were discarded');
  screen.press('A');
  await screen.waitFor('already discarded');
  expect(home.record(id).changes.review).toBe('pending');
});

test('a huge diff opens, and ] and g go through it', async () => {
  const { home, commit, isolated } = project();
  commit('First');
  await isolated('seq 1 200000 > a.txt; echo last > z.txt');
  const screen = await openDashboard(home);
  screen.press('2', 'v');
  await screen.waitFor('A z.txt');
  screen.press(']', ']');
  await screen.waitFor(/200000 \+200000[\s\S]*1 \+last/);
  screen.press('g');
  await screen.waitFor(' 1 +1 ');
});

test('a read-only dashboard reviews, and changes nothing', async () => {
  const { home, screen, id, everything } = await unreviewed(['--read-only']);
  const before = [everything(), home.record(id)];
  screen.press('v');
  expect(await screen.waitFor('+theirs')).not.toContain('A apply');
  for (const key of 'AXCbR') {
    screen.press(key);
    await screen.waitFor('read-only.');
    screen.press('g');
    await screen.waitForGone('read-only.');
  }
  expect([everything(), home.record(id)]).toEqual(before);
  expect(BINDINGS.filter(({ id }) => /^(approve|deny)/.test(id)).map(({ writes }) => writes)).toEqual(
    Array(4).fill(true),
  );
});

test('after an apply, the review says where the files that were left out are kept', async () => {
  const { home, commit, isolated } = project();
  commit('First', { 'a.txt': LINES });
  await isolated(`${EDIT}; echo new > .env`);
  const screen = await openDashboard(home, { columns: 80, rows: 24 });
  screen.press('2');
  await selectedRow(screen, '+2 −1');
  screen.press('A', 'y');
  await screen.waitFor('v finds what was left out');
  screen.press('v');
  await screen.waitFor(/what was left out is in[\s\S]*left-out/);
});

test('a run that failed with changes is one entry in Needs you, and r continues it', async () => {
  const { home, cwd, commit } = project();
  commit('First');
  home.write('script', 'echo half > c.txt; exit 3');
  await home.run(['subagent', 'spawn', 'Try', '--isolate', '--cwd', cwd, '--sync']);
  const screen = await openDashboard(home, { columns: 80, rows: 24 });
  await screen.waitFor('1 needs you');
  screen.press('!');
  await selectedRow(screen, 'Failed, to review: Try (+1 −0)');
  home.write('script', 'echo whole >> c.txt');
  screen.press('r');
  await selectedRow(screen, 'To review: Try (+2 −0)');
});
