import { type Dirent, existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf, isWithin, realPath, realPaths } from '../../base/files/real-paths.ts';
import { orUndefined } from '../../base/refusal.ts';
import { breather } from '../../base/wait.ts';
import { holdsPrivateKey, isPrivateName } from '../tools/files/private-files.ts';
import { arkaFolders, homeFolders } from '../tools/files/private-places.ts';
import type { SandboxRequest } from './sandbox.ts';

/** What a toolchain needs from the folder above its `bin`. Its settings and tokens are under other names. */
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'versions', 'installs', 'registry', 'pyvenv.cfg'];
const TOOLCHAINS_IN_HOME = ['.rustup', '.volta/tools', '.local/share/uv/python', 'go/pkg/mod'];
/** Never private, although libraries have modules with names such as `process.env.js`. */
const SOURCE_CODE = /\.(?:[cm]?[jt]s|map|pyc?|rb|go|rs|php)$/;

/** What a sandboxed command sees of the disk, as real paths. All else is absent. */
export interface View {
  writable: string;
  /** The person's folder, if it is hidden. */
  original?: string;
  system: string[];
  /** Hidden even inside a system folder, except for the readable and writable folders below them. */
  hidden: string[];
  readable: string[];
  /** Private files, private folders and sockets inside the visible folders. */
  masked: string[];
  /** Git's settings files, which can hold a remote's password. */
  gitConfigs: string[];
  /** PATH, with its links resolved. */
  path: string;
}

function isSecret(entry: Dirent, path: string): boolean {
  if (entry.isSocket() || entry.isFIFO()) return true;
  // In /etc, whatever is not world-readable.
  if (path.startsWith('/etc/') && !orUndefined(() => lstatSync(path).mode & 0o004)) return true;
  if (entry.name === '.git' || SOURCE_CODE.test(entry.name) || !isPrivateName(entry.name)) return false;
  // Most are public certificates, which libraries load as they start.
  return !entry.name.endsWith('.pem') || orUndefined(() => holdsPrivateKey(readFileSync(path, 'latin1'))) === true;
}

/** A node_modules has tens of thousands of entries, so the cheapest tests come first. */
async function findPrivateFiles(folders: string[], copy: string): Promise<Pick<View, 'masked' | 'gitConfigs'>> {
  const masked: string[] = [];
  const gitConfigs: string[] = [];
  const breathe = breather();
  const waiting = new Set(folders);
  for (const folder of waiting) {
    await breathe();
    const entries = entriesOf(folder);
    const isGitData = entries.some(({ name }) => name === 'HEAD');
    const isInCopy = `${folder}/`.startsWith(`${copy}/`);
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      // The model can point a symlink in the copy anywhere, so its target is judged at its own path.
      if (entry.isSymbolicLink() && (isInCopy || entry.name.endsWith('.pem'))) continue;
      if (isSecret(entry, path)) masked.push(path);
      else if (isGitData && entry.isFile() && /^config(\.worktree)?$/.test(entry.name)) gitConfigs.push(path);
      else if (entry.isDirectory() && !(isGitData && /^(objects|refs|logs)$/.test(entry.name))) waiting.add(path);
    }
  }
  return { masked: realPaths(masked), gitConfigs };
}

/** The folder of the Python that a virtual environment was made from, which need not be in PATH. */
function pythonOf(folder: string): string[] {
  const settings = orUndefined(() => readFileSync(join(folder, 'pyvenv.cfg'), 'utf8')) ?? '';
  return realPaths(/^home *= *(\/.*\S)/m.exec(settings)?.slice(1) ?? []);
}

/** `system` is the folders that every program needs on this kind of machine. */
export async function viewFor({ isolation, paths, env }: SandboxRequest, system: string[]): Promise<View> {
  const writable = realPath(isolation.root);
  const closed = [...arkaFolders(paths), ...realPaths(isolation.original ? [isolation.original] : [])];
  // A system account's home may be `/` or `/usr/sbin`, which must stay visible.
  const hidden = [...homeFolders(paths), ...closed].filter((path) => !system.some((each) => isWithin(path, each)));
  const holdsHidden = (folder: string): boolean => folder === '/' || hidden.some((each) => isWithin(folder, each));
  const isInSystem = (path: string): boolean =>
    system.some((each) => isWithin(each, path)) && !hidden.some((each) => isWithin(each, path));
  const isToolchain = (path: string): boolean =>
    existsSync(path) &&
    !isInSystem(path) &&
    !holdsHidden(path) &&
    ![...closed, writable].some((each) => isWithin(each, path));

  const folders = (env.PATH ?? '').split(delimiter).flatMap((each) => (isAbsolute(each) ? realPaths([each]) : each));
  const borrowed = realPaths(isolation.readOnly).filter(existsSync);
  const programs = [...folders, ...borrowed.flatMap(pythonOf)].filter((each) => isAbsolute(each) && isToolchain(each));
  const libraries = programs
    .filter((folder) => /^(s?bin|shims)$/.test(basename(folder)) && !holdsHidden(dirname(folder)))
    .flatMap((folder) => BESIDE_PROGRAMS.map((name) => join(dirname(folder), name)));
  const toolchains = realPaths([...libraries, ...TOOLCHAINS_IN_HOME.map((name) => join(paths.home, name))]);
  const readable = [...new Set([...programs, ...toolchains.filter(isToolchain), ...borrowed])];

  const { masked, gitConfigs } = await findPrivateFiles([writable, '/etc', ...programs, ...borrowed], writable);
  // It points to the person's hidden object store, and every git command would warn that this is missing.
  const alternates = join(writable, '.git/objects/info/alternates');
  if (existsSync(alternates)) gitConfigs.push(alternates);
  const isSeen = (path: string): boolean =>
    isInSystem(path) || [writable, ...readable].some((each) => isWithin(each, path));
  const path = folders.join(delimiter);
  const original = hidden.find((folder) => isolation.original && folder === realPath(isolation.original));
  return { writable, original, system, hidden, readable, masked: masked.filter(isSeen), gitConfigs, path };
}
