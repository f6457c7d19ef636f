import { closeSync, constants, fstatSync, fsyncSync, ftruncateSync, lstatSync, openSync, writeFileSync } from 'node:fs';
import { errorCode, Refusal } from '../refusal.ts';
import { PRIVATE_FILE } from './files.ts';

/** People link files into a dotfiles repository or a synced folder. A rename over one would cut the link. */
export function isLinked(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1));
}

function openTarget(path: string): number {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_CREAT, PRIVATE_FILE);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new Refusal('invalid', `${path} is a link into a folder that is gone`, 'Mend the link, or remove it.');
  }
}

/** Rewrites a file in place, so that it keeps its other names, its owner, mode and attributes. */
export function writeThroughLink(path: string, text: string): void {
  const descriptor = openTarget(path);
  try {
    const bytes = Buffer.from(text);
    // Blanks cover the old end in the same write, so a process that is killed before the cut leaves valid text.
    const blanks = Buffer.alloc(Math.max(0, fstatSync(descriptor).size - bytes.length), ' ');
    writeFileSync(descriptor, Buffer.concat([bytes, blanks]));
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
