import { existsSync, renameSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Damage } from '../../domain/damage.ts';
import { Refusal } from '../../domain/refusal.ts';
import { withLock } from '../../system/lock.ts';
import { readRunRecord } from '../../system/run-store.ts';
import { readSessionFile } from '../../system/session-store.ts';
import type { Context } from '../context.ts';
import { singleFiles } from './single-files.ts';

/** Renames a file to a name that no scan picks up, if `check` still finds it damaged under the lock. */
export function moveAside(path: string, check: () => Damage | undefined, lockPath: string = path): Promise<string> {
  return withLock(lockPath, () => {
    if (!check()) throw new Refusal('conflict', `${path} is no longer damaged`, 'Nothing was moved.');
    let stamp = Date.now();
    while (existsSync(`${path}.damaged-${stamp}`)) stamp++;
    // A rename, as a link cannot be made to a folder or to a file that we may not read.
    renameSync(path, `${path}.damaged-${stamp}`);
    return `${path}.damaged-${stamp}`;
  });
}

/** Moves a damaged file of one of Arka's stores out of the way, whole, and gives its new name. */
export async function setAsideDamaged(context: Context, given: string): Promise<string> {
  const { paths } = context.settings;
  const path = resolve(given);
  const [folder, file] = [dirname(path), basename(path)];
  const single = singleFiles(context).find((each) => each.path === path);
  if (single) return moveAside(path, single.check);
  if (folder === paths.subagents && file.endsWith('.json')) {
    return moveAside(path, () => readRunRecord(folder, basename(file, '.json')).damage);
  }
  if (folder === paths.sessions && file.endsWith('.json')) {
    // A chat whose file name has a suffix is locked under the name without it.
    const lockPath = path.replace(/~[\da-f]{16}\.json$/, '.json');
    return moveAside(path, () => readSessionFile(folder, file).damage, lockPath);
  }
  throw new Refusal('invalid', `${path} is not one of Arka's files`);
}
