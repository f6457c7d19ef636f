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

/** The work that a new copy starts with, and the tree that it was done on. */
export interface EarlierWork {
  base: string;
  tree: string;
  conflicts?: string[];
}

async function checkOut(copy: Copy, tree: string): Promise<void> {
  for (const path of [copy.index, `${copy.index}.lock`]) rmSync(path, { force: true });
  const git = copy.ledger.with({ GIT_WORK_TREE: copy.root }, copy.root);
  await git.bytes(['read-tree', tree]);
  await git.bytes(['checkout-index', '--all', '--index']);
}

/**
 * Makes the copy from the person's folder as it is now and what the runs in `after` have left for review, with any
 * earlier work of its own merged in. A kill loses none of that.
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
  const { tree: persons, nested, outward } = await snapshotOriginal(copy, touchedPaths);
  const { base, buildsOn } = await inheritChanges(copy, persons, after);
  const merged = earlier && (await mergeTrees(copy, earlier.base, base, earlier.tree));
  const conflicts = merged && [...new Set([...merged.conflicts, ...(earlier.conflicts ?? [])])];
  const tree = merged?.tree ?? base;
  const state: CopyState = { base, head: source.head, outward, conflicts, buildsOn, borrowed: [], dependencies: [] };
  // The ledger is about to hold the only copy of that work.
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
