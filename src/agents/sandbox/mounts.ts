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

interface Mount {
  path: string;
  args: string[];
}

const readOnly = (path: string, source = path): Mount => ({ path, args: ['--ro-bind', source, path] });
const symlink = (path: string): Mount => ({ path, args: ['--symlink', readlinkSync(path), path] });

/** Copies only the essential lines of a git config to `copy`, and returns that path. */
function writeBareConfig(path: string, copy: string): string {
  const lines = readFileSync(path, 'utf8').split('\n');
  writeFileSync(copy, lines.filter((line) => GIT_FORMAT.test(line)).join('\n'));
  return copy;
}

/** Bubblewrap's mount arguments for a view. `scratch` is a folder of ours, which the sandbox gets read-only. */
export function mountsFor(view: View, scratch: string): string[] {
  const { writable, original, system, hidden, readable, masked, gitConfigs } = view;
  const present = system.filter(existsSync);
  // The sandbox's /tmp is writable, but writes to a path that mirrors the host's /tmp must fail, not silently vanish.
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

  const mounts: Mount[] = [
    ...present.map((path) => (lstatSync(path).isSymbolicLink() ? symlink(path) : readOnly(path))),
    ...[...emptied, ...maskedFolders, ...caches].map((path) => ({ path, args: ['--tmpfs', path] })),
    ...standIns.map((path) => readOnly(path, makeStandIn(view, path, scratch))),
    { path: writable, args: ['--bind', writable, writable] },
    // A writable .git could name a hook or a program, which git would later run outside the sandbox.
    ...[...readable, ...(existsSync(git) ? [git] : [])].map((path) => readOnly(path)),
    // The mount is nodev, so reading fails and does not look like an empty file.
    ...maskedFiles.map((path) => readOnly(path, '/dev/null')),
    ...gitConfigs.map((path, index) => readOnly(path, writeBareConfig(path, join(scratch, `git-config-${index}`)))),
  ];
  return [
    ...['--tmpfs', '/tmp', '--ro-bind', scratch, PIPES],
    // A mount hides earlier mounts below it, so parents go first.
    ...mounts.sort((a, b) => a.path.length - b.path.length).flatMap(({ args }) => args),
    ...[...emptied, ...maskedFolders].flatMap((path) => ['--remount-ro', path]),
  ];
}
