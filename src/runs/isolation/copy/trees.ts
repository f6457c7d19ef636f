import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitFailure } from '../git.ts';
import type { Copy } from './copy.ts';

export const LINK_MODE = '120000';
/** What ends each conflict that a merge marks in a file. */
export const CONFLICT_END = '>>>>>>> sub-agent';

export const NOBODY = {
  GIT_AUTHOR_NAME: 'Arka',
  GIT_AUTHOR_EMAIL: '',
  GIT_COMMITTER_NAME: 'Arka',
  GIT_COMMITTER_EMAIL: '',
};

export interface Entry {
  mode: string;
  object: string;
}

export interface TreeChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

/** Each path that differs between two trees. A rename is two of them. */
export async function changedPaths(
  { ledger }: Copy,
  from: string,
  to: string,
  ...more: string[]
): Promise<TreeChange[]> {
  const fields = await ledger.fields(['diff-tree', '-z', '-r', ...more, from, to]);
  const entry = (mode = '', object = ''): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, object });
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, oldObject, newObject] = field.slice(1).split(' ');
    return { path: fields[index + 1] ?? '', before: entry(oldMode, oldObject), after: entry(newMode, newObject) };
  });
}

const objectsOf = (changes: TreeChange[]): string[] => [
  ...new Set(changes.flatMap(({ before, after }) => [before?.object ?? [], after?.object ?? []].flat())),
];

/** The bytes on both sides of the changes, by object. */
export async function contentsOf({ ledger }: Copy, changes: TreeChange[]): Promise<Map<string, Buffer>> {
  const objects = objectsOf(changes);
  const output = await ledger.bytes(['cat-file', '--batch'], objects.map((object) => `${object}\n`).join(''));
  let at = 0;
  return new Map(
    objects.map((object) => {
      const start = output.indexOf('\n', at) + 1;
      const size = Number(output.toString('latin1', at, start).split(' ')[2]);
      if (Number.isNaN(size)) throw gitFailure('cat-file', `the repository no longer has ${object}`);
      at = start + size + 1;
      return [object, output.subarray(start, start + size)];
    }),
  );
}

/** Stops borrowing what the changes are made of, since the person's `git gc` knows nothing of us. */
export async function keepObjects(copy: Copy, base: string, tree: string): Promise<void> {
  const [changes, folders] = await Promise.all([
    changedPaths(copy, base, tree, '-t'),
    copy.ledger.text(['ls-tree', '-r', '-d', '--object-only', base]),
  ]);
  const objects = [base, tree, ...objectsOf(changes), ...folders.split('\n').filter(Boolean)];
  const pack = join(copy.gitDir, 'objects/pack/pack');
  await copy.ledger.bytes(['pack-objects', '-q', '--window=0', pack], `${objects.join('\n')}\n`);
}

export interface Merge {
  /** It has markers where lines conflict. */
  tree: string;
  conflicts: string[];
}

/** Merges three ways, in the ledger alone. Call it under the review lock. */
export async function mergeTrees(copy: Copy, base: string, persons: string, runs: string): Promise<Merge> {
  const git = copy.ledger.with(NOBODY);
  const parent = await git.text(['commit-tree', '-m', 'base', base]);
  // The names of these branches label the two sides of a conflict.
  for (const [name, tree] of Object.entries({ person: persons, 'sub-agent': runs })) {
    writeFileSync(
      join(copy.gitDir, 'refs/heads', name),
      await git.text(['commit-tree', '-m', name, '-p', parent, tree]),
    );
  }
  const options = ['--write-tree', '-z', '--name-only', '--no-messages'];
  const { code, stdout, stderr } = await git.attempt(['merge-tree', ...options, 'person', 'sub-agent']);
  const [tree, ...named] = stdout.toString().split('\0').filter(Boolean);
  if (code > 1 || !tree || (code === 1 && named.length === 0)) throw gitFailure('merge-tree', stderr);
  return { tree, conflicts: [...new Set(named.map((path) => path.replace(/~(person|sub-agent)$/, '')))] };
}
