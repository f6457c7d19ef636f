import { statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import * as v from 'valibot';
import { namesIn, readText } from '../base/files/files.ts';
import { readFrontMatter } from '../base/files/front-matter.ts';
import { readLooseJson } from '../base/files/loose-json.ts';
import { LIMITS } from '../base/limits.ts';
import { explain, orUndefined, Refusal } from '../base/refusal.ts';
import { oneLine } from '../base/text.ts';
import { type FoundSkill, type SkillType, skillName } from './skill.ts';
import { isManifestField, readManifest } from './skill-manifest.ts';

const MANIFESTS = ['skill.json', 'manifest.json', 'plugin.json'];
const SCRIPT_TYPES: Record<string, SkillType> = { '.py': 'python', '.sh': 'shell', '.fish': 'fish' };

/** Also refuses a FIFO, which would block the read, and a dangling symlink. */
function textOf(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new Refusal('invalid', 'it is not a file');
  return (readText(path, LIMITS.settingsBytes) ?? '').replace(/\r\n?/g, '\n');
}

function jsonOf(path: string): unknown {
  // Only for its checks, which are stricter than the JSON reader's.
  textOf(path);
  const { value, damage } = readLooseJson(path, v.unknown());
  if (damage) throw new Refusal('damaged', damage.reason);
  return value;
}

export function unreadable(name: string, path: string, source: string, error: unknown): FoundSkill {
  const blank = readManifest([], { name: 'unreadable', type: 'prompt' });
  const damage = `cannot read ${basename(source)}: ${oneLine(explain(error).message)}`;
  return { ...blank, name: skillName(name), path, source, damage };
}

export function readScript(source: string, name: string): FoundSkill | undefined {
  const type = SCRIPT_TYPES[extname(source)];
  const path = dirname(source);
  // A file whose name is no skill's, such as __init__.py, is skipped without a complaint.
  const manifest = type && orUndefined(() => readManifest([], { name, type }));
  return manifest && { ...manifest, entry: basename(source), path, source };
}

export function readFolder(path: string): FoundSkill | undefined {
  const name = basename(path);
  /** The file to blame if something throws. */
  let reading = path;
  try {
    const names = namesIn(path);
    const find = (wanted: string[]): string | undefined => {
      const [found] = wanted.flatMap((each) => names.filter((other) => other.toLowerCase() === each));
      return found && join(path, found);
    };
    const read = <T>(file: string, parser: (path: string) => T): T => {
      reading = file;
      return parser(file);
    };
    const jsonFile = find(MANIFESTS);
    const markdownFile = find(['skill.md']);
    const source = jsonFile ?? markdownFile;
    if (!source) {
      const script = find(['run.py', 'run.sh']);
      return script ? readScript(script, name) : undefined;
    }
    const json = jsonFile ? [read(jsonFile, jsonOf)] : [];
    const markdown = markdownFile ? readFrontMatter(read(markdownFile, textOf), isManifestField) : undefined;
    // A bad field may be in either file.
    reading = jsonFile && markdownFile ? `${jsonFile} with ${basename(markdownFile)}` : source;
    const documents = markdown ? [...json, markdown.fields] : json;
    const manifest = readManifest(documents, { name, type: jsonFile ? 'python' : 'prompt' });
    if (manifest.type !== 'prompt') return { ...manifest, path, source };
    const { entry } = manifest;
    const text = names.includes(entry) ? read(join(path, entry), textOf).trim() : entry || markdown?.body;
    return { ...manifest, path, source, text };
  } catch (error) {
    return unreadable(name, path, reading, error);
  }
}
