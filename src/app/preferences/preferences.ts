import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { decodeText, makeFolder, PRIVATE_FILE, renameAside } from '../../base/files/files.ts';
import { readJson } from '../../base/files/json-file.ts';
import { defaultPreferences, type Preferences, preferencesSchema } from './schema.ts';

export function preferencesPath(context: Context): string {
  return join(context.settings.paths.config, 'dashboard.json');
}

/** A broken file gives the defaults, and is named. The first frame needs these, and cannot wait for conf to load. */
export function readPreferences(context: Context): { preferences: Preferences; damage?: Damage } {
  const { value, damage } = readJson(preferencesPath(context), preferencesSchema);
  return { preferences: value ?? defaultPreferences(), damage };
}

/** Changes some preferences, and keeps whatever else the file holds. A broken file is kept aside first. */
export async function savePreferences(context: Context, changes: Partial<Preferences>): Promise<void> {
  const { default: Conf } = await import('conf');
  const { config } = context.settings.paths;
  if (readPreferences(context).damage) renameAside(preferencesPath(context), 'damaged');
  makeFolder(config);
  const deserialize = (text: string): Record<string, unknown> => JSON.parse(decodeText(Buffer.from(text)));
  new Conf({ cwd: config, configName: 'dashboard', configFileMode: PRIVATE_FILE, deserialize }).set(changes);
}
