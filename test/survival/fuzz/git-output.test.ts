import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffCounts } from '../../../src/dashboard/text/diff-pieces.ts';
import { applyChanges } from '../../../src/runs/isolation/apply-changes.ts';
import { readChanges } from '../../../src/runs/isolation/changes.ts';
import { project } from '../../runs/isolation/project.ts';
import { filesIn } from '../changes.ts';
import { PATIENCE, SEED, scaled } from '../scale.ts';
import { marksIn } from './fuzz.ts';

const joined = (marks: string[], maxLength: number) =>
  fc.array(fc.noBias(fc.constantFrom(...marks)), { minLength: 1, maxLength }).map((each) => each.join(''));

// Names and lines that look like what git prints around them.
const name = joined([...marksIn(': - " \\ * # é 1 R100 ~person'), ' ', '\t', '\n', ' => ', 'diff --git a'], 3);
const text = joined(
  ['diff --git a/x b/x\n', '@@ -1 +1 @@\n', '-- a\n', '++ b\n', '\\ No\n', '\r', '\n', '\0', 'word'],
  5,
);
const file = fc.record({ name, before: fc.option(text, { freq: 3 }), after: fc.option(text, { freq: 3 }) });

test("whatever files are called and hold, git's account of them is read right and applied", PATIENCE, async () => {
  const files = fc.uniqueArray(file, { selector: (each) => each.name, minLength: 30, maxLength: 40 });
  for (const sample of fc.sample(files, { seed: SEED, numRuns: scaled(2) })) {
    const { home, cwd, commit, isolated } = project();
    const side = (which) =>
      Object.fromEntries(sample.filter((each) => each[which]).map((each) => [each.name, each[which]]));
    const [before, after] = [side('before'), side('after')];
    commit('Start', before);
    for (const [path, content] of Object.entries(after)) home.write(`after/${path}`, content);
    const { id } = await isolated('rm ./*; cp "$HOME"/after/* .');

    const { files: changes } = await readChanges(home.context(), id);
    const changed = sample.filter((each) => each.before !== each.after).map((each) => each.name);
    expect(changes.flatMap(({ path, from }) => (from ? [from, path] : path)).sort()).toEqual(changed.sort());
    for (const { path, from = path, added, removed, binary, diff } of changes) {
      expect(diffCounts(diff), path).toEqual({ added, removed });
      expect(binary, path).toBe(`${before[from]}${after[path]}`.includes('\0'));
    }
    await applyChanges(home.context(), id);
    expect(filesIn(cwd)).toEqual(after);
  }
});
