import { join } from 'node:path';
import type { Copy } from './copy.ts';
import { isPrivate } from './snapshot.ts';

const COMMITS = 5000;
const COMMITS_WITH_FILES = 20;

/**
 * Packs recent history, without private files, into the copy's own `.git`. The sandbox hides the person's object store,
 * because that holds every private file that was ever committed, stashed or staged.
 */
export async function packOpenHistory(copy: Copy, head: string): Promise<void> {
  const list = async (filter: string, ...from: string[]): Promise<string[]> => {
    const options = ['--objects', '--missing=allow-any', `--filter=${filter}`, '--filter-provided-objects'];
    return (await copy.original.text(['rev-list', ...options, ...from, '--'])).split('\n').filter(Boolean);
  };
  const recent = [`--max-count=${COMMITS_WITH_FILES}`, head];
  const [tips, commits, folders, files, entries] = await Promise.all([
    list('tree:0', '--no-walk', '--branches', '--tags', '--remotes'),
    list('tree:0', `--max-count=${COMMITS}`, head),
    list('blob:none', ...recent),
    list('object:type=blob', ...recent),
    copy.original.fields(['ls-tree', '-r', '-z', head]),
  ]);
  // Each line is an object id, a space and a path.
  const idOf = (line: string): string => line.slice(0, head.length);
  const latest = entries.map((entry) => entry.replace(/^\d+ \w+ /, ''));
  // Git lists an object under one name only, and an empty .env is the same object as every empty file.
  const open = new Set([...files, ...latest].filter((line) => !isPrivate(copy, line.slice(head.length + 1))).map(idOf));
  const objects = new Set([tips, commits, folders, files.filter((line) => open.has(idOf(line)))].flat().map(idOf));
  const pack = join(copy.root, '.git/objects/pack/pack');
  await copy.ledger.bytes(
    ['pack-objects', '-q', '--window=0', '--compression=0', pack],
    `${[...objects].join('\n')}\n`,
  );
}
