import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { orUndefined } from '../refusal.ts';
import type { Env } from '../settings/paths.ts';

export function isFile(path: string): boolean {
  return orUndefined(() => statSync(path))?.isFile() ?? false;
}

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isFile(path);
  } catch {
    return false;
  }
}

export function findProgram(name: string, env: Env): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find(isProgram);
}
