import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { awaitingReview } from '../../queue/dependencies.ts';
import { Copy, type CopyState } from './copy.ts';
import { snapshotCopy } from './snapshot.ts';
import { keepObjects, mergeTrees } from './trees.ts';

/** The copies of this repository that those runs have left for review, each after the ones that it builds on. */
function waitingCopies({ context, top }: Copy, after: string[]): Copy[] {
  const copiesOf = (ids: string[]): Copy[] =>
    awaitingReview(context, ids)
      .filter(({ isolation }) => isolation?.top === top)
      .map(({ id }) => new Copy(context, id, top));
  const all = copiesOf(after).flatMap((copy) => [...(copy.state()?.buildsOn?.runs ?? []), copy.id]);
  return copiesOf([...new Set(all)]);
}

/**
 * Adds to the person's tree the unapplied changes of the runs in `after`, less any run's that conflict. Call it under
 * the review lock, if there are any.
 */
export async function inheritChanges(
  copy: Copy,
  persons: string,
  after: string[],
): Promise<Pick<CopyState, 'base' | 'buildsOn'>> {
  let base = persons;
  const runs: string[] = [];
  for (const earlier of waitingCopies(copy, after)) {
    const state = earlier.state();
    if (!state || !earlier.hasWork(state)) continue;
    const { tree } = await snapshotCopy(earlier, state);
    // Its ledger goes when it is discarded, so nothing is borrowed from it.
    cpSync(join(earlier.gitDir, 'objects'), join(copy.gitDir, 'objects'), { recursive: true, force: false });
    const merged = await mergeTrees(copy, state.base, base, tree);
    if (merged.conflicts.length > 0) continue;
    base = merged.tree;
    runs.push(earlier.id);
  }
  if (runs.length === 0) return { base };
  await keepObjects(copy, persons, base);
  return { base, buildsOn: { runs, persons } };
}
