import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { awaitingReview } from '../../queue/dependencies.ts';
import { Copy, type CopyState } from './copy.ts';
import { snapshotCopy } from './snapshot.ts';
import { keepObjects, mergeTrees } from './trees.ts';

/** The unreviewed copies of this repository among `after` and the runs that those build on, in dependency order. */
function waitingCopies({ context, top }: Copy, after: string[]): Copy[] {
  const copiesOf = (ids: string[]): Copy[] =>
    awaitingReview(context, ids)
      .filter(({ isolation }) => isolation?.top === top)
      .map(({ id }) => new Copy(context, id, top));
  const all = copiesOf(after).flatMap((copy) => [...(copy.state()?.buildsOn?.runs ?? []), copy.id]);
  return copiesOf([...new Set(all)]);
}

/**
 * Merges the unapplied changes of the runs in `after` into the person's tree, skipping any run that conflicts. Needs
 * the review lock unless `after` is empty.
 */
export async function inheritChanges(
  copy: Copy,
  personsTree: string,
  after: string[],
): Promise<Pick<CopyState, 'base' | 'buildsOn'>> {
  let base = personsTree;
  const runs: string[] = [];
  for (const earlier of waitingCopies(copy, after)) {
    const state = earlier.state();
    if (!state || !earlier.hasWork(state)) continue;
    const { tree } = await snapshotCopy(earlier, state);
    // Copied, not shared: the earlier ledger is deleted if that run is discarded.
    cpSync(join(earlier.gitDir, 'objects'), join(copy.gitDir, 'objects'), { recursive: true, force: false });
    const merged = await mergeTrees(copy, state.base, base, tree);
    if (merged.conflicts.length > 0) continue;
    base = merged.tree;
    runs.push(earlier.id);
  }
  if (runs.length === 0) return { base };
  await keepObjects(copy, personsTree, base);
  return { base, buildsOn: { runs, persons: personsTree } };
}
