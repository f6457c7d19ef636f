import {
  chmodSync,
  constants,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makeExactFolder, withExactFolder } from '../../agents/tools/files/exact-path.ts';
import { rewriteFile } from '../../agents/tools/files/save-file.ts';
import { lstatBelow } from './copy/list-files.ts';

/** A file's bytes or a link's target, with its mode as `stat` gives it. */
export interface Content {
  mode: number;
  bytes: Buffer;
}

/** A file is written under this name beside its own, and then renamed. */
const STAGED = '.arka-staged';

export const isLink = (mode: number): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

/** The file or link at `path` below `root`. No link is followed. */
export function contentAt(root: string, path: string): Content | undefined {
  const stats = lstatBelow(root)(path);
  const whole = join(root, path);
  if (stats?.isSymbolicLink()) return { mode: stats.mode, bytes: readlinkSync(whole, 'buffer') };
  return stats?.isFile() ? { mode: stats.mode, bytes: readFileSync(whole) } : undefined;
}

export function holds(root: string, path: string, expected: Content | undefined): boolean {
  const found = contentAt(root, path);
  if (!found || !expected) return found === expected;
  return isLink(found.mode) === isLink(expected.mode) && found.bytes.equals(expected.bytes);
}

function removeEmptyFolders(root: string, path: string): void {
  const look = lstatBelow(root);
  try {
    // Stop at the current folder, where the person's shell is.
    for (let at = path; at !== '.' && join(root, at) !== process.cwd(); at = dirname(at)) {
      if (look(at)) rmdirSync(join(root, at));
    }
  } catch {
    // The folder is not empty.
  }
}

export function clearStaged(root: string, path: string): void {
  const staged = join(dirname(path), STAGED);
  if (lstatBelow(root)(staged)) putFile(root, staged, undefined);
}

/** Atomically replaces or removes one file, never following a symlink. */
export function putFile(root: string, path: string, content: Content | undefined): void {
  const whole = join(root, path);
  if (!content) {
    withExactFolder(dirname(whole), (folder) => rmSync(`${folder}/${basename(path)}`));
    removeEmptyFolders(root, dirname(path));
    return;
  }
  const { mode, bytes } = content;
  const old = lstatBelow(root)(path);
  if (old?.isFile() && old.nlink > 1 && !isLink(mode)) {
    // A rename would break its hard links.
    rewriteFile(whole, bytes);
    chmodSync(whole, mode);
    return;
  }
  makeExactFolder(dirname(whole));
  withExactFolder(dirname(whole), (folder) => {
    const staged = `${folder}/${STAGED}`;
    if (isLink(mode)) symlinkSync(bytes, staged);
    else writeFileSync(staged, bytes, { flag: 'wx', mode: mode & 0o777, flush: true });
    // A new file's mode goes by the umask, and an old one keeps its own.
    if (old?.isFile() && !isLink(mode)) chmodSync(staged, mode);
    renameSync(staged, `${folder}/${basename(path)}`);
  });
}
