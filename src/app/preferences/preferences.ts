import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { decodeText, makeFolder, PRIVATE_FILE, renameAside } from '../../base/files/files.ts';
import { writeJson } from '../../base/files/json-file.ts';
import { isLinked } from '../../base/files/linked-file.ts';
import { withLock } from '../../base/files/lock.ts';
import { keepComments, parseSettingsJson, readSettingsJson } from '../../base/files/loose-json.ts';
import { defaultPreferences, type Preferences, preferencesSchema } from './schema.ts';

export function preferencesPath(context: Context): string {
  return join(context.settings.paths.config, 'dashboard.json');
}

/** A damaged file gives the defaults. This bypasses conf, which loads too slowly for the first frame. */
export function readPreferences(context: Context): { preferences: Preferences; damage?: Damage } {
  const { value, damage } = readSettingsJson(preferencesPath(context), preferencesSchema);
  return { preferences: value ?? defaultPreferences(), damage };
}

/** conf writes by renaming, which would break a symlink or a hard link. */
function saveThroughLink(path: string, changes: Partial<Preferences>): Promise<void> {
  return withLock(path, (lock) => {
    const { value, damage } = readSettingsJson(path, preferencesSchema);
    const stored = value && readSettingsJson(path, v.looseObject({})).value;
    if (damage) lock.keepAside(path);
    else keepComments(path);
    writeJson(lock, path, { ...stored, ...changes });
  });
}

/** Changes some preferences, and keeps whatever else the file holds. A broken file is kept aside first. */
export async function savePreferences(context: Context, changes: Partial<Preferences>): Promise<void> {
  const path = preferencesPath(context);
  if (isLinked(path)) return saveThroughLink(path, changes);
  const { default: Conf } = await import('conf');
  const { config } = context.settings.paths;
  if (readPreferences(context).damage) renameAside(path, 'damaged');
  else keepComments(path);
  makeFolder(config);
  const deserialize = (text: string): Record<string, unknown> =>
    parseSettingsJson(decodeText(Buffer.from(text))) as Record<string, unknown>;
  new Conf({ cwd: config, configName: 'dashboard', configFileMode: PRIVATE_FILE, deserialize }).set(changes);
}
