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

/** People link files into a dotfiles repository or a synced folder. A rename over one would cut the link. */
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

/** Holds a linked file's new text while that is written, and after a write that was cut short. */
export const pendingPath = (path: string): string => `${path}.pending`;

function overwrite(descriptor: number, bytes: Buffer): void {
  // Blanks cover the old end in the same write, so a process that is killed before the cut leaves valid text.
  const padded = Buffer.concat([bytes, Buffer.alloc(Math.max(0, fstatSync(descriptor).size - bytes.length), ' ')]);
  for (let at = 0; at < padded.length; ) at += writeSync(descriptor, padded, at, padded.length - at, at);
  ftruncateSync(descriptor, bytes.length);
  fsyncSync(descriptor);
}

/**
 * Rewrites a file in place, so that it keeps its other names, its owner, mode and attributes. The file `staged`
 * already holds `text`, and stays beside it until it is whole again.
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
      // The link may lead to another disk, which is full. The old text fits where it was.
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
