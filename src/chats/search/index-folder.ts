import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { erase, makeFolder, namesIn } from '../../base/files/files.ts';
import { modifiedAt } from '../../base/files/newest-first.ts';
import { randomId } from '../../base/text.ts';

// The index only lets a search skip pieces of history that are unchanged, so writers need not keep it up to date. A
// worker builds it in a new folder, and renames that to `ready`. Erasing the index removes that folder too, so a build
// in progress cannot bring back erased words.

/** A build that has written nothing for this long is taken to be dead. It is also the least time between builds. */
const BUILD_SECONDS = 120;

export const indexFolder = ({ settings }: Context): string => join(settings.paths.sessions, '.search');
export const readyFolder = (context: Context): string => join(indexFolder(context), 'ready');

/** A file's ctime, which changes on every write and, unlike its mtime, cannot be set back. 0 if it is missing. */
export function stampOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/**
 * The index lists the words of erased turns, so remove it too: before, in case of a crash, and after, in case of a new
 * build.
 */
export async function withoutIndex<T>(context: Context, eraseTurns: () => Promise<T>): Promise<T> {
  erase(indexFolder(context));
  return eraseTurns().finally(() => erase(indexFolder(context)));
}

/** Starts a worker to build the index, unless one is running or has just finished. */
export async function startIndexing(context: Context): Promise<void> {
  // The index would keep the words of turns that have left the window.
  if (!context.settings.variables.flag('MESSAGE_SESSION_HISTORY', true)) return;
  const folder = indexFolder(context);
  const builds = namesIn(folder).map((name) => join(folder, name));
  if (builds.some((path) => Math.abs(context.now() - modifiedAt(path)) < BUILD_SECONDS)) return;
  for (const path of builds) if (path !== readyFolder(context)) erase(path);
  const name = randomId();
  makeFolder(join(folder, name));
  const { startJob } = await import('../../base/processes/background-job.ts');
  await startJob(context, { kind: 'index', name }, async () => undefined);
}
