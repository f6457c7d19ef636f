import { closeSync, constants, existsSync, mkdirSync, openSync, readlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { flushPath } from '../../../base/files/files.ts';
import { Refusal } from '../../../base/refusal.ts';

// A sandboxed command may still be running, and could swap a folder for a symlink after a path has been checked. These
// functions take a checked real path, and fail rather than follow a symlink.

/** macOS's flag that refuses a link anywhere in a path. */
const O_NOFOLLOW_ANY = 0x20000000;
const HAS_PROC: boolean = existsSync('/proc/self/fd');

/** Gives `use` a /proc/self/fd path for the folder, which cannot be redirected once it is open. */
export function withExactFolder<T>(folder: string, use: (pinned: string) => T): T {
  if (!HAS_PROC) return use(folder);
  const descriptor = openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  const pinned = `/proc/self/fd/${descriptor}`;
  try {
    if (readlinkSync(pinned) !== folder) throw new Refusal('conflict', 'changed meanwhile');
    return use(pinned);
  } catch (error) {
    const failure = error as NodeJS.ErrnoException;
    failure.message = failure.message.replace(pinned, folder);
    failure.path &&= failure.path.replace(pinned, folder);
    throw failure;
  } finally {
    closeSync(descriptor);
  }
}

export function withExactFile<T>(path: string, flags: number, use: (descriptor: number) => T): T {
  // Without O_NONBLOCK, opening a pipe could wait for ever.
  const guards = constants.O_NONBLOCK | (process.platform === 'darwin' ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW);
  const descriptor = withExactFolder(dirname(path), (folder) =>
    openSync(`${folder}/${basename(path)}`, flags | guards),
  );
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function makeExactFolder(path: string): void {
  if (existsSync(path)) return;
  makeExactFolder(dirname(path));
  withExactFolder(dirname(path), (folder) => {
    mkdirSync(`${folder}/${basename(path)}`);
    flushPath(folder);
  });
}
