import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitFailure } from '../git.ts';
import type { Copy } from './copy.ts';

export const LINK_MODE = '120000';
/** The closing marker of a conflict. */
export const CONFLICT_END = '>>>>>>> sub-agent';

export const FALLBACK_IDENTITY = {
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

/** Copies the objects of the changes into the ledger, as the person's `git gc` could prune those that it shares. */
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
  /** Includes conflict markers. */
  tree: string;
  conflicts: string[];
}

/** A three-way merge that touches only the ledger. Call it under the review lock. */
export async function mergeTrees(copy: Copy, base: string, personsTree: string, runsTree: string): Promise<Merge> {
  const git = copy.ledger.with(FALLBACK_IDENTITY);
  const parent = await git.text(['commit-tree', '-m', 'base', base]);
  // The names of these branches label the two sides of a conflict.
  for (const [name, tree] of Object.entries({ person: personsTree, 'sub-agent': runsTree })) {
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
