import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { ifPresent } from '../../base/files/files.ts';
import { runIdsIn } from '../../runs/record/run-store.ts';
import { isLiveRun, moveRun } from './move-run.ts';

export interface CacheMerge {
  /** Undefined when there is no second cache folder. */
  from?: string;
  subagents: number;
  routines: number;
  beats: number;
  /** Sub-agents that are still at work, and stay where they are until they end. */
  live: number;
  /** What the person should know: new names, and files that were set aside. */
  notes: string[];
}

/** The stores in the unused cache folder, except any that is only a symlink to the store in use. */
function strandedStores({ settings: { paths } }: Context): {
  subagents?: string;
  routines?: string;
  heartbeat?: string;
} {
  const stranded = (name: string, inUse: string): string | undefined => {
    const path = paths.otherCache && join(paths.otherCache, name);
    return path && existsSync(path) && realpathSync(path) !== ifPresent(() => realpathSync(inUse)) ? path : undefined;
  };
  return {
    subagents: stranded('subagents', paths.subagents),
    routines: stranded('routines.json', paths.routines),
    heartbeat: stranded('heartbeat.json', paths.heartbeat),
  };
}

/** The cache folder that is not in use, if it holds anything that a merge would move. Writes nothing. */
export function findStrandedCache(context: Context): string | undefined {
  const { subagents, routines, heartbeat } = strandedStores(context);
  const holdsData =
    routines || heartbeat || (subagents && runIdsIn(subagents).some((id) => !isLiveRun(context, subagents, id)));
  return holdsData ? context.settings.paths.otherCache : undefined;
}

/** Everything is copied before it is removed, so an interrupted merge can simply be run again. */
export async function mergeStrandedCache(context: Context): Promise<CacheMerge> {
  const { mergeHeartbeat, mergeRoutines } = await import('./merge-lists.ts');
  const { paths } = context.settings;
  const { subagents, routines, heartbeat } = strandedStores(context);
  const notes: string[] = [];
  const merge: CacheMerge = { from: paths.otherCache, subagents: 0, routines: 0, beats: 0, live: 0, notes };
  if (routines) merge.routines = await mergeRoutines(routines, paths, notes);
  if (heartbeat) merge.beats = await mergeHeartbeat(heartbeat, paths.heartbeat, notes);
  if (!subagents) return merge;
  // An interrupted apply can be rolled back only while its run is still in that folder.
  const { mendReview } = await import('../../runs/isolation/review-lock.ts');
  await mendReview({ ...context, settings: { ...context.settings, paths: { ...paths, subagents } } });
  for (const id of runIdsIn(subagents)) {
    const newId = await moveRun(context, subagents, id);
    merge[newId === undefined ? 'live' : 'subagents']++;
    if (newId !== undefined && newId !== id) notes.push(`Sub-agent ${id} is now ${newId}: its id was taken.`);
  }
  return merge;
}
