import { expect, test } from 'vitest';
import { mend } from '../../src/app/mend.ts';
import { namesIn } from '../../src/base/files/files.ts';
import { applyChanges } from '../../src/runs/isolation/apply-changes.ts';
import { project } from '../runs/isolation/project.ts';
import { runsOf, untilAtRest } from './at-rest.ts';
import { AFTER, BEFORE, filesIn, WORK } from './changes.ts';
import { PATIENCE } from './scale.ts';
import { runOrDie, untilKilled } from './tripwire.ts';

function repository() {
  // Run again in the same copy, it finishes what is left.
  const made = project({ AGENT_COMMAND: `git checkout -q .; rm -rf new; ${WORK}` });
  const { home, cwd, sh } = made;
  made.commit('Start', BEFORE);
  /** Applies the run's changes, finds all of them there, and takes them out again. */
  const applyWhole = async (id: string) => {
    expect(filesIn(cwd)).toEqual(BEFORE);
    await applyChanges(home.context(), id);
    expect(filesIn(cwd)).toEqual(AFTER);
    sh('git checkout -q .; git clean -fdq');
  };
  return { ...made, applyWhole };
}

test('a run that is killed as it makes or counts its copy can be resumed and applied', PATIENCE, async () => {
  const { home, cwd, applyWhole } = repository();
  await untilKilled(home, 'Making a copy', 'worker', async (task, armed) => {
    await runOrDie(home, ['subagent', 'spawn', task, '--isolate', '--cwd', cwd], armed);
    await untilAtRest(home);
    const [{ id, outcome }] = runsOf(home, 1);
    expect(outcome).toBeOneOf([undefined, 'lost']);
    if (outcome) await home.arka('subagent', 'resume', id, 'Go on', '--sync');
    await applyWhole(id);
  });
});

test('an apply that is killed is whole, or is taken back and can be made again', PATIENCE, async () => {
  const { home, cwd, sh, isolated, applyWhole } = repository();
  let id: string | undefined;
  await untilKilled(home, 'Apply', 'subagent', async (_, armed) => {
    id ??= (await isolated('')).id;
    const finished = await runOrDie(home, ['subagent', 'apply', id], armed);
    await mend(home.context());
    const { review } = home.record(id).changes;
    expect([review, filesIn(cwd)]).toEqual(finished || review === 'applied' ? ['applied', AFTER] : ['pending', BEFORE]);
    if (review === 'pending') return;
    id = undefined;
    sh('git checkout -q .; git clean -fdq');
  });
  if (id) await applyWhole(id);
});

test('a discard that is killed leaves the changes whole, or leaves no copy', PATIENCE, async () => {
  const { home, cwd, isolated, applyWhole } = repository();
  let id: string | undefined;
  await untilKilled(home, 'Discard', 'subagent', async (_, armed) => {
    id ??= (await isolated('')).id;
    const finished = await runOrDie(home, ['subagent', 'discard', id], armed);
    await mend(home.context());
    expect(filesIn(cwd)).toEqual(BEFORE);
    if (!finished && home.record(id).changes.review === 'pending') return;
    expect([home.record(id).changes.review, namesIn(`${home.subagents}/.changes`)]).toEqual(['discarded', []]);
    id = undefined;
  });
  if (id) await applyWhole(id);
});
