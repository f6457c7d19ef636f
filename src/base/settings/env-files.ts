import { join } from 'node:path';
import { parse } from 'dotenv';
import * as v from 'valibot';
import { readText } from '../files/files.ts';
import { readSettingsJson } from '../files/loose-json.ts';
import { LIMITS } from '../limits.ts';
import { fileRefusal, Refusal } from '../refusal.ts';
import { isSecretName } from '../secrets.ts';
import { configFolder, type Env, expandPath, homeOf, xdgConfigFolder } from './paths.ts';

const PLACEHOLDER = /^(your[_-].*[_-](here|key|token|id|url)|change[_-]?me|x{3,}|replace[_-]?me)$/i;
/** More placeholders from sample files. They apply only to keys, since in other settings they could be real values. */
const KEY_PLACEHOLDERS = [
  /^([a-z\d]{1,6}[_-]){0,3}(your|insert|paste|enter|replace)[_ -][a-z_ -]*\d{0,3}$/i,
  /^([a-z\d]{1,6}[_-]){0,3}[x*_-]{3,}$/i,
  /^[a-z_ -]*[_ -]here$|^(todo|tbd|placeholder|none|null|undefined)$/i,
  /^[\w-]*(\.{3}|…)$|^<[\w -]*>$|^\[[\w -]*\]$|^\$\{\w+\}$|^\$[A-Z]+_[A-Z_]+$|^\$?\{\{[\w. -]*\}\}$/,
];
/** `ARKA_X` in a file sets `X`, except for these. */
const NEVER_FROM_PREFIX = new Set(['PATH', 'USER', 'SHELL', 'PWD', 'LANG', 'TERM']);

const defaultsSchema = v.looseObject({ defaults: v.nullish(v.record(v.string(), v.unknown()), {}) });

export interface MergedEnv {
  env: Env;
  /** The file that each variable came from; absent for those of the process. */
  sources: Env;
  /** The settings files that were looked for, in order. */
  files: string[];
}

function isUnset(name: string, value: string): boolean {
  if (value === '' || PLACEHOLDER.test(value)) return true;
  return isSecretName(name) && (value === name || KEY_PLACEHOLDERS.some((pattern) => pattern.test(value)));
}

/** For one key in a list of them: it is neither blank nor a placeholder. */
export function isSet(key: string | undefined): key is string {
  return !isUnset('KEY', key?.trim() ?? '');
}

function withoutPrefix(name: string): string {
  if (name === 'ARKA_HOME') return 'INSTALL_HOME';
  const bare = name.replace(/^ARKA_/, '');
  return NEVER_FROM_PREFIX.has(bare) ? name : bare;
}

/** Parsed line by line, since in Python Arka the first duplicate wins and a `#` inside a word starts no comment. */
function readEnvFile(path: string): [string, string][] {
  try {
    return (readText(path, LIMITS.settingsBytes) ?? '')
      .split(/\r\n?|\n/)
      .filter((line) => line.includes('=') && !line.trimStart().startsWith('#'))
      .flatMap((line) => Object.entries(parse(line.replace(/(?<=[^\s'"])#/g, '\0'))))
      .map(([name, value]) => [withoutPrefix(name), value.replaceAll('\0', '#')]);
  } catch (error) {
    throw fileRefusal(path, error);
  }
}

/** The process's variables over those of the settings files. The first value that is set wins. */
export function mergeEnv(processEnv: Env): MergedEnv {
  const env: Record<string, string> = {};
  const sources: Record<string, string> = {};
  const add = (entries: [string, unknown][], source?: string): void => {
    for (const [name, value] of entries) {
      if (Object.hasOwn(env, name) || isUnset(name, String(value ?? '').trim())) continue;
      env[name] = String(value);
      if (source) sources[name] = source;
    }
  };
  const read = new Set<string>();
  const addFileIn = (folder: string): void => {
    const path = join(folder, '.env');
    if (!read.has(path)) add(readEnvFile(path), path);
    read.add(path);
  };

  add(Object.entries(processEnv));
  const isChosen = Boolean(env.CONFIG_DIR ?? env.ARKA_CONFIG_DIR);
  addFileIn(configFolder(env));
  addFileIn(join(homeOf(env), '.config/fish'));
  // ~/.config/arka/.env is always read, even where the config folder is another, as on macOS or with fish's .env.
  if (!isChosen) addFileIn(xdgConfigFolder(env));
  if (env.INSTALL_HOME) addFileIn(expandPath(env.INSTALL_HOME, env));
  // A file may have moved the config folder.
  addFileIn(configFolder(env));
  const defaultsPath = join(configFolder(env), 'config.json');
  const { value, damage } = readSettingsJson(defaultsPath, defaultsSchema);
  if (damage) throw new Refusal('damaged', `${damage.path} is damaged: ${damage.reason}`, 'Repair it or move it away.');
  add(
    Object.entries(value?.defaults ?? {}).map(([name, setting]) => [withoutPrefix(name), setting]),
    defaultsPath,
  );
  return { env, sources, files: [...read, defaultsPath] };
}
