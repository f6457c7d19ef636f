import { existsSync, lstatSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isWithin } from '../../base/files/real-paths.ts';
import { BUILD_CACHES } from './sandbox.ts';
import { makeStandIn } from './stand-in.ts';
import type { View } from './view.ts';

export const LINUX_FOLDERS: string[] = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/sys/devices/system/cpu'],
  ...['/nix/store', '/gnu/store', '/home/linuxbrew/.linuxbrew'],
];

/** Where the sandbox sees the folder of pipes that carry its output. */
export const PIPES = '/run/arka';

/** The settings without which git cannot read a repository. */
const GIT_FORMAT =
  /^\s*(\[(core|extensions)\]|(repositoryformatversion|bare|filemode|objectformat|refstorage)\s*=\s*\w+)\s*$/i;

/** Bubblewrap's arguments for a view. `scratch` is a folder of ours, which the sandbox gets read-only. */
export function mountsFor(view: View, scratch: string): string[] {
  const { writable, original, system, hidden, readable, masked, gitConfigs } = view;
  const bound = (path: string): string[] => ['--ro-bind', path, path];
  const present = system.filter(existsSync);
  // Our own /tmp is writable, but a path that leads to the host's must not seem to be.
  const inTmp = [writable, ...readable, ...hidden].flatMap((path) => /^\/tmp\/[^/]+(?=\/)/.exec(path) ?? []);
  const inSystem = hidden.filter((path) => existsSync(path) && present.some((folder) => isWithin(folder, path)));
  const emptied = [...new Set([...inTmp, ...inSystem])].filter((path) => path !== writable && !readable.includes(path));
  const maskedFolders = masked.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const maskedFiles = masked.filter((path) => !maskedFolders.includes(path) && existsSync(path));
  const caches = readable
    .filter((folder) => folder.endsWith('/node_modules'))
    .flatMap((folder) => BUILD_CACHES.map((name) => join(folder, name)))
    .filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory());
  const standIns = original && original !== '/tmp' ? [original] : [];
  const git = join(writable, '.git');

  const mounts: [path: string, args: string[]][] = [
    ...present.map((path): [string, string[]] => [
      path,
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : bound(path),
    ]),
    ...[...emptied, ...maskedFolders, ...caches].map((path): [string, string[]] => [path, ['--tmpfs', path]]),
    ...standIns.map((path): [string, string[]] => [path, ['--ro-bind', makeStandIn(view, path, scratch), path]]),
    [writable, ['--bind', writable, writable]],
    // Git outside the sandbox would run any program that a changed .git named.
    ...[...readable, ...(existsSync(git) ? [git] : [])].map((path): [string, string[]] => [path, bound(path)]),
    // A device cannot be opened there, so reading fails and does not give an empty file.
    ...maskedFiles.map((path): [string, string[]] => [path, ['--ro-bind', '/dev/null', path]]),
    ...gitConfigs.map((path, index): [string, string[]] => {
      const standIn = join(scratch, `git-config-${index}`);
      const kept = readFileSync(path, 'utf8')
        .split('\n')
        .filter((line) => GIT_FORMAT.test(line));
      writeFileSync(standIn, kept.join('\n'));
      return [path, ['--ro-bind', standIn, path]];
    }),
  ];
  return [
    ...['--tmpfs', '/tmp', '--ro-bind', scratch, PIPES],
    // A mount covers those made below it before, so the shallow ones go first.
    ...mounts.sort(([a], [b]) => a.length - b.length).flatMap(([, args]) => args),
    ...[...emptied, ...maskedFolders].flatMap((path) => ['--remount-ro', path]),
  ];
}
