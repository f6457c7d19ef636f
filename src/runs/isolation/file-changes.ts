import type { Changes } from '../run.ts';
import type { Copy } from './copy/copy.ts';

export interface ChangedFile {
  /** From the top of the repository, or from the run's folder if it worked in place. */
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

/** With empty diffs. */
export async function summariseTrees({ ledger }: Copy, from: string, to: string): Promise<ChangedFile[]> {
  const fields = (await ledger.fields([...COMPARE, '-z', '--raw', '--numstat', from, to])).reverse();
  const next = (): string => fields.pop() ?? '';
  // Git prints what happened to each file, and then the counts of each in the same order.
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
  // Not /^/m, which also matches after a carriage return inside a line of the run's.
  for (const part of patch.split(/\n(?=diff --git )/)) {
    // A file that became a link has two parts under the same heading.
    const isSameFile = diffs.at(-1)?.startsWith(part.slice(0, part.indexOf('\n') + 1));
    diffs.push(isSameFile ? `${diffs.pop()}\n${part}` : part);
  }
  return files.map((file, index) => ({ ...file, diff: diffs[index] ?? '' }));
}
