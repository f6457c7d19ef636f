import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { errorCode, Refusal } from '../refusal.ts';
import { PRIVATE_FILE } from './files.ts';

/** Whether the file is a symlink or has hard links, as in a dotfiles repository. A rename over it would break them. */
export function isLinked(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && (stats.isSymbolicLink() || (stats.isFile() && stats.nlink > 1));
}

function openTarget(path: string): number {
  try {
    return openSync(path, constants.O_RDWR | constants.O_CREAT, PRIVATE_FILE);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    throw new Refusal('invalid', `${path} is a link into a folder that is gone`, 'Mend the link, or remove it.');
  }
}

/** A copy of a linked file's new text, which exists during the write and is left behind if that is interrupted. */
export const pendingPath = (path: string): string => `${path}.pending`;

function overwrite(descriptor: number, bytes: Buffer): void {
  // Pad with spaces over the old tail, so that the JSON is valid even if we are killed before the truncate.
  const padded = Buffer.concat([bytes, Buffer.alloc(Math.max(0, fstatSync(descriptor).size - bytes.length), ' ')]);
  for (let at = 0; at < padded.length; ) at += writeSync(descriptor, padded, at, padded.length - at, at);
  ftruncateSync(descriptor, bytes.length);
  fsyncSync(descriptor);
}

/**
 * Rewrites a file in place, which keeps its links, owner, mode and attributes. `staged` is a file that already holds
 * `text`. It becomes the `.pending` copy until the write is complete.
 */
export function writeThroughLink(path: string, text: string, staged: string): void {
  const descriptor = openTarget(path);
  try {
    const old = readFileSync(descriptor);
    const wasCutShort = existsSync(pendingPath(path));
    renameSync(staged, pendingPath(path));
    try {
      overwrite(descriptor, Buffer.from(text));
    } catch (error) {
      // The target may be on another disk that is full. Restore the old text, which fits in its old space.
      ftruncateSync(descriptor, old.length);
      overwrite(descriptor, old);
      if (!wasCutShort) rmSync(pendingPath(path), { force: true });
      throw error;
    }
    rmSync(pendingPath(path), { force: true });
  } finally {
    closeSync(descriptor);
  }
}
