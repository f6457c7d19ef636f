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

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of entriesOf(folder)) if (entry.isDirectory()) makeWritable(join(folder, entry.name));
}

/** Also removes read-only subfolders, such as Go's module cache. Symlinks are never followed. */
export function removeFolder(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    makeWritable(folder);
    rmSync(folder, { recursive: true, force: true });
  }
}

const FLUSH_MS = 30_000;

/**
 * Makes what git or a run wrote in `folder` survive a power cut. An fsync for each of thousands of files would take
 * minutes, so `sync` flushes the whole file system. If that fails, the kernel still writes them within a minute.
 */
export function flushAllIn(folder: string, { processEnv }: Settings): Promise<void> {
  const options = { cwd: '/', env: { PATH: processEnv.PATH }, timeout: FLUSH_MS };
  return new Promise((flushed) => execFile('sync', ['-f', folder], options, () => flushed()));
}
