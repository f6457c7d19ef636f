import { constants, fstatSync, fsyncSync, ftruncateSync, rmSync, writeSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { flushPath } from '../../../base/files/files.ts';
import { makeExactFolder, withExactFile, withExactFolder } from './exact-path.ts';

function writeRange(descriptor: number, bytes: Buffer, start: number, end: number): void {
  for (let at = start; at < end; ) at += writeSync(descriptor, bytes, at, end - at, at);
}

/** Writes in place, so that the file keeps its hard links, owner, mode and attributes. */
export function rewriteFile(path: string, bytes: Buffer): void {
  withExactFile(path, constants.O_WRONLY, (descriptor) => {
    const { size } = fstatSync(descriptor);
    try {
      // The new tail is written first, so that a full disk is noticed while the old text is intact.
      writeRange(descriptor, bytes, size, bytes.length);
    } catch (error) {
      ftruncateSync(descriptor, size);
      throw error;
    }
    writeRange(descriptor, bytes, 0, Math.min(size, bytes.length));
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  });
}

export function createFile(path: string, bytes: Buffer): void {
  makeExactFolder(dirname(path));
  withExactFile(path, constants.O_WRONLY | constants.O_CREAT | constants.O_EXCL, (descriptor) => {
    try {
      writeRange(descriptor, bytes, 0, bytes.length);
      fsyncSync(descriptor);
    } catch (error) {
      withExactFolder(dirname(path), (folder) => rmSync(`${folder}/${basename(path)}`));
      throw error;
    }
  });
  withExactFolder(dirname(path), flushPath);
}
