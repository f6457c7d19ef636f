import type { Context } from '../../base/context.ts';
import type { Run } from '../run.ts';
import { reviewing } from './changes.ts';
import { rootOf, undoSteps } from './edits.ts';
import { writeFiles } from './write-files.ts';

/** Drops an isolated run's copy. For a run in place, takes back what its file tools changed, all or none. */
export function discardChanges(context: Context, id: string): Promise<Run> {
  return reviewing(context, id, async (run, changes) => {
    const [root, steps] = run.isolation
      ? [run.isolation.top, []]
      : [rootOf(context, run), await undoSteps(context, run)];
    return writeFiles(context, run, root, steps, { ...changes, review: 'discarded' });
  });
}
