import type { Context } from '../../base/context.ts';
import type { Run } from '../run.ts';
import { changesFolder } from '../run-store.ts';
import { reviewing } from './changes.ts';
import { rootOf, undoSteps } from './edits.ts';
import { removeFolder } from './store.ts';
import { recordReview, writeFiles } from './write-files.ts';

/** Drops an isolated run's copy. For a run in place, takes back what its file tools changed, all or none. */
export function discardChanges(context: Context, id: string): Promise<Run> {
  return reviewing(context, id, async (run, changes) => {
    const discarded = { ...changes, review: 'discarded' } as const;
    const reviewed = run.isolation
      ? await recordReview(context, run, discarded)
      : await writeFiles(context, run, rootOf(context, run), await undoSteps(context, run), discarded);
    removeFolder(changesFolder(context.settings.paths.subagents, run.id));
    return reviewed;
  });
}
