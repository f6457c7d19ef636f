import type { Changes } from '../run.ts';
import type { Copy } from './copy/copy.ts';

export interface ChangedFile {
  /** Relative to the repository's root, or to the run's folder if it worked in place. */
  path: string;
  /** Its name before a rename. */
  from?: string;
  kind: 'added' | 'changed' | 'deleted' | 'renamed';
  added: number;
  removed: number;
  binary: boolean;
  /** Unified, with its header. */
  diff: string;
}

const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };
const COMPARE = ['diff-tree', '-r', '--find-renames'];

export function countsOf(files: Pick<ChangedFile, 'added' | 'removed'>[]): Omit<Changes, 'review'> {
  const sum = (side: 'added' | 'removed'): number => files.reduce((total, file) => total + file[side], 0);
  return { files: files.length, added: sum('added'), removed: sum('removed') };
}

/** The changed files and their line counts. `diff` is left empty. */
export async function summariseTrees({ ledger }: Copy, from: string, to: string): Promise<ChangedFile[]> {
  const fields = (await ledger.fields([...COMPARE, '-z', '--raw', '--numstat', from, to])).reverse();
  const next = (): string => fields.pop() ?? '';
  // Git prints the --raw entries of all files, and then their --numstat entries in the same order.
  const named: Pick<ChangedFile, 'path' | 'from' | 'kind'>[] = [];
  while (fields.at(-1)?.startsWith(':')) {
    const kind = KINDS[next().split(' ')[4]?.[0] ?? ''] ?? 'changed';
    named.push({ kind, from: kind === 'renamed' ? next() : undefined, path: next() });
  }
  return named.map((file) => {
    const [added, removed] = next().split('\t');
    if (file.kind === 'renamed') fields.length -= 2;
    return { ...file, added: Number(added) || 0, removed: Number(removed) || 0, binary: added === '-', diff: '' };
  });
}

export async function compareTrees(copy: Copy, from: string, to: string): Promise<ChangedFile[]> {
  const [files, patch] = await Promise.all([
    summariseTrees(copy, from, to),
    copy.ledger.text([...COMPARE, '--patch', from, to]),
  ]);
  const diffs: string[] = [];
  // Not /^/m, which would also match after a carriage return inside a changed line.
  for (const part of patch.split(/\n(?=diff --git )/)) {
    // A file that became a link has two parts under the same heading.
    const isSameFile = diffs.at(-1)?.startsWith(part.slice(0, part.indexOf('\n') + 1));
    diffs.push(isSameFile ? `${diffs.pop()}\n${part}` : part);
  }
  return files.map((file, index) => ({ ...file, diff: diffs[index] ?? '' }));
}
