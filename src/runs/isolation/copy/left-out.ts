import { existsSync, lstatSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { namesIn } from '../../../base/files/files.ts';
import { changesFolder } from '../../record/run-store.ts';
import type { Copy } from './copy.ts';

// An apply deletes the copy. The files that it skips, such as a report in an ignored folder or a new `.env`, are still
// part of the run's work, so they are moved aside first.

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

const leftOutFolder = ({ settings }: Context, id: string): string =>
  join(changesFolder(settings.paths.subagents, id), 'left-out');

/** Says where an apply put what it left out, if there was any. */
export function leftOutNote(context: Context, id: string): string | undefined {
  const kept = leftOutFolder(context, id);
  return existsSync(kept) ? `Until the run is resumed or deleted, what was left out is in ${kept}` : undefined;
}

/** Moves the files, each given as `PATH (REASON)`, out of the copy. False if one could not be moved. */
export function keepLeftOut({ context, id, root }: Copy, leftOut: string[]): boolean {
  try {
    for (const named of leftOut) {
      const path = named.slice(0, named.lastIndexOf(' ('));
      const from = join(root, path);
      const to = join(leftOutFolder(context, id), path);
      // Git may list an ignored folder and then its contents, which have moved with it.
      if (existsSync(to) || (lstatSync(from).isDirectory() && folderBytes(from) > MOST_BYTES)) continue;
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    }
    return true;
  } catch {
    return false;
  }
}
