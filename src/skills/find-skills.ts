import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { namesIn } from '../base/files/files.ts';
import { withCommas } from '../base/text.ts';
import type { FoundSkill } from './skill.ts';
import { readFolder, readScript, unreadable } from './skill-files.ts';

const MOST_DEPTH = 6;
const MOST_FOLDERS = 20_000;
/** Further down, a `manifest.json` or a `run.sh` is more likely a part of some program than a skill. */
const NESTED_MANIFEST = /^skill\.(md|json)$/i;
const NEVER_SEARCHED = /^(\.|(node_modules|__pycache__|venv)$)/;
/** A skill's own subfolders, in which a SKILL.md is only a sample. */
const SUPPORT_FOLDERS = ['assets', 'examples', 'references', 'scripts', 'templates'];

function readChild(path: string): FoundSkill | undefined {
  const name = basename(path);
  try {
    return statSync(path).isDirectory() ? readFolder(path) : readScript(path, basename(name, extname(name)));
  } catch {
    return unreadable(name, path, path, 'it cannot be opened, or is a link that leads nowhere');
  }
}

/** Undefined if it is not a folder, or is already in `seen`, as symlinks can form a cycle. */
function lookInto(folder: string, seen: Set<string>): { isSkill: boolean; subfolders: string[] } | undefined {
  try {
    const real = realpathSync.native(folder);
    if (seen.has(real)) return undefined;
    seen.add(real);
    const entries = readdirSync(folder, { withFileTypes: true });
    const isSkill = entries.some(({ name }) => NESTED_MANIFEST.test(name));
    const names = entries.filter((entry) => !entry.isFile()).map(({ name }) => name);
    const searched = names.filter((name) => !NEVER_SEARCHED.test(name) && !(isSkill && SUPPORT_FOLDERS.includes(name)));
    return { isSkill, subfolders: searched.sort().map((name) => join(folder, name)) };
  } catch {
    return undefined;
  }
}

/** Skills below the first level, as in `category/name/SKILL.md`. The deepest come first, as a later namesake wins. */
function nestedSkills(root: string): FoundSkill[] {
  const seen = new Set<string>();
  let skills: FoundSkill[] = [];
  let folders = [root];
  for (let depth = 0; depth <= MOST_DEPTH; depth++) {
    if (seen.size + folders.length > MOST_FOLDERS) {
      return [unreadable(root, root, root, `it holds over ${withCommas(MOST_FOLDERS)} folders`), ...skills];
    }
    const found = folders.map((folder) => ({ folder, ...lookInto(folder, seen) }));
    const here = found.flatMap(({ folder, isSkill }) => (depth > 1 && isSkill && readFolder(folder)) || []);
    skills = [...here, ...skills];
    folders = found.flatMap(({ subfolders = [] }) => subfolders);
  }
  return skills;
}

/** The skills in one folder. Anything unreadable, even the folder itself, is listed as a skill with `damage`. */
export function skillsIn(folder: string): FoundSkill[] {
  try {
    const names = namesIn(folder).filter((name) => !name.startsWith('.'));
    return [...nestedSkills(folder), ...names.sort().flatMap((name) => readChild(join(folder, name)) ?? [])];
  } catch (error) {
    return [unreadable(folder, folder, folder, error)];
  }
}
