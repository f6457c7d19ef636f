import { existsSync, lstatSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { namesIn } from '../../../base/files/files.ts';
import { changesFolder } from '../../record/run-store.ts';
import type { Copy } from './copy.ts';

// An apply frees the disk of the copy. A report in an ignored folder, or a new `.env`, is part of the work all the same.

/** A larger folder is a build or an install, which can be made again. */
const MOST_BYTES = 64 * 2 ** 20;
const BLOCK_BYTES = 4096;

/** Stops counting once past the limit. */
function folderBytes(folder: string): number {
  const paths = [folder];
  let bytes = 0;
  for (const path of paths) {
    const stats = lstatSync(path);
    bytes += Math.max(stats.size, BLOCK_BYTES);
    if (bytes > MOST_BYTES) break;
    if (stats.isDirectory()) for (const name of namesIn(path)) paths.push(join(path, name));
  }
  return bytes;
}

const shelfOf = ({ settings }: Context, id: string): string =>
  join(changesFolder(settings.paths.subagents, id), 'left-out');

/** Where an apply put what it left out, if there was any. */
export function keptLeftOut(context: Context, id: string): string | undefined {
  return existsSync(shelfOf(context, id)) ? shelfOf(context, id) : undefined;
}

/** Moves what is left out, each named as `PATH (REASON)`, out of the copy. False if one could not be moved, so that the copy must stay. */
export function keepLeftOut({ context, id, root }: Copy, leftOut: string[]): boolean {
  try {
    for (const named of leftOut) {
      const path = named.slice(0, named.lastIndexOf(' ('));
      const [from, to] = [join(root, path), join(shelfOf(context, id), path)];
      // Git names an ignored folder and then what is in it.
      if (existsSync(to) || (lstatSync(from).isDirectory() && folderBytes(from) > MOST_BYTES)) continue;
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    }
    return true;
  } catch {
    return false;
  }
}
