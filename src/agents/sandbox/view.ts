import { type Dirent, existsSync, lstatSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { entriesOf, isWithin, realPath, realPaths } from '../../base/files/real-paths.ts';
import { orUndefined } from '../../base/refusal.ts';
import { breather } from '../../base/wait.ts';
import { holdsPrivateKey, isPrivateName } from '../tools/files/private-files.ts';
import { arkaFolders, homeFolders } from '../tools/files/private-places.ts';
import type { SandboxRequest } from './sandbox.ts';

/** What an installed toolchain keeps beside its `bin`. Its settings and tokens are under other names. */
const BESIDE_PROGRAMS = ['lib', 'lib64', 'libexec', 'include', 'versions', 'installs', 'registry', 'pyvenv.cfg'];
const TOOLCHAINS_IN_HOME = ['.rustup', '.volta/tools', '.local/share/uv/python', 'go/pkg/mod'];
/** Libraries have modules such as `process.env.js`. */
const SOURCE_CODE = /\.(?:[cm]?[jt]s|map|pyc?|rb|go|rs|php)$/;

/** What a sandboxed command sees of the disk, as real paths. All else is absent. */
export interface View {
  writable: string;
  /** The person's folder, if it is hidden. */
  original?: string;
  system: string[];
  /** Not seen, even inside a system folder, except for what is readable or writable below them. */
  hidden: string[];
  readable: string[];
  /** Private files and folders, and sockets, that lie in the folders above. */
  masked: string[];
  /** Git's settings files, which can hold a remote's password. */
  gitConfigs: string[];
  /** PATH, with its links resolved. */
  path: string;
}

function isSecret(entry: Dirent, path: string): boolean {
  if (entry.isSocket() || entry.isFIFO()) return true;
  if (path.startsWith('/etc/') && !orUndefined(() => lstatSync(path).mode & 0o004)) return true;
  if (entry.name === '.git' || SOURCE_CODE.test(entry.name) || !isPrivateName(entry.name)) return false;
  // Most are public certificates, which libraries load as they start.
  return !entry.name.endsWith('.pem') || orUndefined(() => holdsPrivateKey(readFileSync(path, 'latin1'))) === true;
}

/** A node_modules has tens of thousands of entries, so the cheapest tests come first. */
async function secretsIn(folders: string[], copy: string): Promise<Pick<View, 'masked' | 'gitConfigs'>> {
  const [masked, gitConfigs] = [[] as string[], [] as string[]];
  const breathe = breather();
  const waiting = new Set(folders);
  for (const folder of waiting) {
    await breathe();
    const entries = entriesOf(folder);
    const isGitData = entries.some(({ name }) => name === 'HEAD');
    const own = `${folder}/`.startsWith(`${copy}/`);
    for (const entry of entries) {
      const path = `${folder}/${entry.name}`;
      // What a link in the copy leads to is the model's choice, and is judged where it lies.
      if (entry.isSymbolicLink() && (own || entry.name.endsWith('.pem'))) continue;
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
  // A service's home may be `/` or `/usr/sbin`.
  const hidden = [...homeFolders(paths), ...closed].filter((path) => !system.some((each) => isWithin(path, each)));
  const holdsHidden = (folder: string): boolean => folder === '/' || hidden.some((each) => isWithin(folder, each));
  const isShown = (path: string): boolean =>
    system.some((each) => isWithin(each, path)) && !hidden.some((each) => isWithin(each, path));
  const isToolchain = (path: string): boolean =>
    existsSync(path) &&
    !isShown(path) &&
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

  const { masked, gitConfigs } = await secretsIn([writable, '/etc', ...programs, ...borrowed], writable);
  // It names the person's objects, and git would complain at every command that they are absent.
  const alternates = join(writable, '.git/objects/info/alternates');
  if (existsSync(alternates)) gitConfigs.push(alternates);
  const isSeen = (path: string): boolean =>
    isShown(path) || [writable, ...readable].some((each) => isWithin(each, path));
  const path = folders.join(delimiter);
  const original = hidden.find((folder) => isolation.original && folder === realPath(isolation.original));
  return { writable, original, system, hidden, readable, masked: masked.filter(isSeen), gitConfigs, path };
}
