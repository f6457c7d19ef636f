import { execFile } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type * as v from 'valibot';
import { damageRefusal } from '../../base/files/damage.ts';
import { readJson } from '../../base/files/json-file.ts';
import { entriesOf } from '../../base/files/real-paths.ts';
import type { Settings } from '../../base/settings/settings.ts';

export function loadJson<T>(path: string, schema: v.GenericSchema<unknown, T>): T | undefined {
  const { value, damage } = readJson(path, schema, 0);
  if (damage) throw damageRefusal(damage);
  return value;
}

function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) unlock(join(folder, entry.name));
}

/** Also one with read-only folders in it, as Go's tools leave them. Links are never followed. */
export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    unlock(folder);
    rmSync(folder, { recursive: true, force: true });
  }
}

const FLUSH_MS = 30_000;

/**
 * Makes what git or a run wrote in `folder` outlive a power cut. Flushing thousands of files one by one would take
 * minutes, so `sync` does their whole file system. Where it cannot, the system still writes them within a minute.
 */
export function flushAllIn(folder: string, { processEnv }: Settings): Promise<void> {
  const options = { cwd: '/', env: { PATH: processEnv.PATH }, timeout: FLUSH_MS };
  return new Promise((flushed) => execFile('sync', ['-f', folder], options, () => flushed()));
}
