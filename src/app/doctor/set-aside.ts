import { basename, dirname, resolve } from 'node:path';
import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { renameAside } from '../../base/files/files.ts';
import { withLock } from '../../base/files/lock.ts';
import { Refusal } from '../../base/refusal.ts';
import { readSessionFile } from '../../chats/session-store.ts';
import { readRoutines } from '../../routines/routine-store.ts';
import { readRunRecord } from '../../runs/record/run-store.ts';
import { singleFiles } from './single-files.ts';

function moveAside(path: string, check: () => Damage | undefined, lockPath: string = path): Promise<string> {
  return withLock(lockPath, () => {
    if (!check()) throw new Refusal('conflict', `${path} is no longer damaged`, 'Nothing was moved.');
    return renameAside(path, 'damaged');
  });
}

/** Moves a damaged file of one of Arka's stores out of the way, whole, and returns its new name. */
export async function setAsideDamaged(context: Context, given: string): Promise<string> {
  const { paths } = context.settings;
  const path = resolve(given);
  const [folder, file] = [dirname(path), basename(path)];
  const single = singleFiles(context).find((each) => each.path === path);
  if (path === paths.routines && readRoutines(paths).value?.length) {
    throw new Refusal('conflict', `${path} also holds routines that work`, 'Edit it: `arka doctor` names the entry.');
  }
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
