import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { erase, makeFolder, namesIn } from '../../base/files/files.ts';
import { modifiedAt } from '../../base/files/newest-first.ts';
import { randomId } from '../../base/text.ts';

// The index only tells a search what it need not read, and only of bytes that are as they were. So no writer keeps it
// up to date. A worker builds it anew in a folder of its own, and renames that to `ready`. Erasing the index takes that
// folder too, so that a worker cannot bring back words that it read before.

/** A build that has written nothing for this long has died. Nor does one follow another sooner. */
const BUILD_SECONDS = 120;

export const indexFolder = ({ settings }: Context): string => join(settings.paths.sessions, '.search');
export const readyFolder = (context: Context): string => join(indexFolder(context), 'ready');

/** Changes with every write to a file, and no program can set it back. 0 for a file that is not there. */
export function stampOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/** Erases turns, and with them the index, which lists their words: first in case of a crash, then of a new build. */
export async function withoutIndex<T>(context: Context, eraseTurns: () => Promise<T>): Promise<T> {
  erase(indexFolder(context));
  return eraseTurns().finally(() => erase(indexFolder(context)));
}

/** Has a worker build the index, unless one is at it or has just been. */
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
