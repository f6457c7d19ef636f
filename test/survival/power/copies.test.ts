import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChanges } from '../../../src/runs/isolation/apply-changes.ts';
import { readChanges } from '../../../src/runs/isolation/changes.ts';
import { discardChanges } from '../../../src/runs/isolation/discard-changes.ts';
import { LINES, project, withLine } from '../../runs/isolation/project.ts';
import { runsOf, untilAtRest, workersOf } from '../at-rest.ts';
import { AFTER, BEFORE, filesIn, WORK } from '../changes.ts';
import { PATIENCE } from '../scale.ts';
import { command, cutThePower } from './cut.ts';
import { Disk } from './disk.ts';

function repository() {
  const made = project({ AGENT_COMMAND: WORK });
  made.sh('rm -r .git/hooks');
  made.commit('Start', BEFORE);
  return made;
}

test('the changes of a run that is done outlive a power cut', PATIENCE, async () => {
  const { home, cwd } = repository();
  const disk = new Disk(home.root);
  await command(home, disk, 'subagent', 'spawn', 'Work', '--isolate', '--cwd', cwd, '--sync')();
  disk.acknowledge();
  await expect.poll(() => workersOf(home)).toEqual([]);
  await cutThePower('Making a copy', { home, disk, usual: 8 }, async (acknowledged) => {
    await untilAtRest(home);
    expect(filesIn(cwd)).toEqual(BEFORE);
    const [run] = runsOf(home);
    if (acknowledged || run?.status === 'done') {
      await applyChanges(home.context(), run.id);
      expect(filesIn(cwd)).toEqual(AFTER);
    } else if (run?.changes) await discardChanges(home.context(), run.id);
  });
});

test.each([
  { name: 'Apply', review: 'applied', args: ['apply'], files: AFTER, usual: 16 },
  { name: 'Apply to a branch', review: 'branched', args: ['apply', '--branch', 'work'], files: BEFORE, usual: 4 },
  { name: 'Discard', review: 'discarded', args: ['discard'], files: BEFORE, usual: 4 },
])('$name is whole or undone after a power cut', PATIENCE, async ({ name, review, args, files, usual }) => {
  const { home, cwd, git, isolated } = repository();
  const { id } = await isolated('');
  await untilAtRest(home);
  const disk = new Disk(home.root);
  await command(home, disk, 'subagent', ...args, id)();
  disk.acknowledge();
  await cutThePower(name, { home, disk, usual }, async (acknowledged) => {
    if (!acknowledged && home.record(id).changes.review === 'pending') {
      expect(filesIn(cwd)).toEqual(BEFORE);
      await applyChanges(home.context(), id);
      return expect(filesIn(cwd)).toEqual(AFTER);
    }
    expect([home.record(id).changes.review, filesIn(cwd)]).toEqual([review, files]);
    if (review === 'branched') expect(git('show', 'work:kept/d.txt')).toBe('four');
    if (review !== 'discarded') expect((await readChanges(home.context(), id)).files).toHaveLength(3);
  });
});

test('an apply writes again the git objects that a power cut has left empty', async () => {
  const { home, cwd, sh, commit, isolated } = project();
  commit('Start', { 'a.txt': LINES });
  const { id } = await isolated('sed 1s/.*/theirs/ a.txt > new; mv new a.txt');
  writeFileSync(join(cwd, 'a.txt'), withLine(30, 'mine'));
  const object = sh('git hash-object a.txt');
  home.write(`cache/subagents/.changes/${id}/ledger/objects/${object.slice(0, 2)}/${object.slice(2)}`, '');
  await applyChanges(home.context(), id);
  expect(filesIn(cwd)).toEqual({ 'a.txt': withLine(1, 'theirs', withLine(30, 'mine')) });
});
