import type { Context } from '../../base/context.ts';
import type { Run } from '../run.ts';
import { reviewChanges } from './changes.ts';
import { rootOf, undoSteps } from './edits.ts';
import { writeFiles } from './write-files.ts';

/** Deletes an isolated run's copy. For a run in place, undoes what its file tools changed, all or none. */
export function discardChanges(context: Context, id: string): Promise<Run> {
  return reviewChanges(context, id, async (run, changes) => {
    const root = run.isolation?.top ?? rootOf(context, run);
    const steps = run.isolation ? [] : await undoSteps(context, run);
    return writeFiles(context, run, root, steps, { ...changes, review: 'discarded' });
  });
}
