import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder } from '../../../base/files/files.ts';
import { Refusal } from '../../../base/refusal.ts';
import { flushAllIn, removeFolder } from '../store.ts';
import type { Copy, CopyState } from './copy.ts';
import { findDependencies, linkDependencies } from './dependencies.ts';
import { readSource, writeLedger, writeRunsRepository } from './git-data.ts';
import { inheritChanges } from './inherit.ts';
import { snapshotOriginal } from './snapshot.ts';
import { changedPaths, mergeTrees } from './trees.ts';

/** Work from an earlier attempt: its tree, and the tree that it was based on. */
export interface EarlierWork {
  base: string;
  tree: string;
  conflicts?: string[];
}

async function checkOut(copy: Copy, tree: string): Promise<void> {
  for (const path of [copy.index, `${copy.index}.lock`]) rmSync(path, { force: true });
  const git = copy.ledger.inWorkTree(copy.root);
  await git.bytes(['read-tree', tree]);
  await git.bytes(['checkout-index', '--all', '--index']);
}

/**
 * Makes the copy from the person's current files, the unapplied changes of the runs in `after`, and the run's own
 * earlier work. A kill at any point loses none of that work.
 */
export async function makeCopy(copy: Copy, after: string[], earlier?: EarlierWork): Promise<CopyState> {
  if (copy.places.has(copy.top)) {
    throw new Refusal('blocked', `${copy.top} may hold secrets or Arka's own data, so it is not copied`);
  }
  if (!earlier) removeFolder(copy.folder);
  makeFolder(copy.folder);
  const source = await readSource(copy);
  if (!earlier) writeLedger(copy, source, []);
  const touched = earlier ? await changedPaths(copy, earlier.base, earlier.tree) : [];
  const touchedPaths = touched.map(({ path }) => path);
  const { tree: personsTree, nested, outward } = await snapshotOriginal(copy, touchedPaths);
  const { base, buildsOn } = await inheritChanges(copy, personsTree, after);
  const merged = earlier && (await mergeTrees(copy, earlier.base, base, earlier.tree));
  const conflicts = merged && [...new Set([...merged.conflicts, ...(earlier.conflicts ?? [])])];
  const tree = merged?.tree ?? base;
  const state: CopyState = { base, head: source.head, outward, conflicts, buildsOn, borrowed: [], dependencies: [] };
  // `freeze` deletes the files, after which the ledger holds the only copy of the earlier work.
  if (earlier) await flushAllIn(copy.folder, copy.context.settings);
  copy.freeze(state, tree);

  mkdirSync(dirname(copy.root));
  mkdirSync(copy.root);
  const setUp = async (): Promise<void> => {
    state.borrowed = await findDependencies(copy, nested);
    await writeRunsRepository(copy, source, state.borrowed);
  };
  await Promise.all([checkOut(copy, tree), setUp()]);
  writeLedger(copy, source, state.borrowed);
  state.dependencies = linkDependencies(copy, state.borrowed);
  copy.save(state);
  return state;
}
