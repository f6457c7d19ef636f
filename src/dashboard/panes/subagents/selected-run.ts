import { Refusal } from '../../../base/refusal.ts';
import { readResult, readSubagent } from '../../../runs/read-subagent.ts';
import { LogWindow } from '../../../runs/record/log-window.ts';
import { isActive, type Run } from '../../../runs/run.ts';
import { selectedIn } from '../../list.ts';
import type { Reading } from '../../pane.ts';
import type { Selection } from '../../situation.ts';
import type { Store } from '../../store/store.ts';
import { concernList } from '../attention/list.ts';
import { runList } from './list.ts';

export const NO_RUN = 'No sub-agent is selected.';
/** The id of the review page. It keeps its run's id in `ui.marked`, since the run may leave the list meanwhile. */
export const REVIEW = 'review';

/** Needs you shows runs too, and shares their page and some of their keys. */
export function selectedRun(selection: Selection): Run | undefined {
  const { overview, ui } = selection;
  if (ui.page === REVIEW) return overview.runs.find(({ id }) => id === ui.marked);
  if (ui.pane !== concernList.id) return selectedIn(selection, runList);
  const concern = selectedIn(selection, concernList);
  return concern && 'run' in concern ? concern.run : undefined;
}

export function readLog(selection: Selection, { context, previous, following }: Reading): LogWindow | undefined {
  const run = selectedRun(selection);
  if (!(previous instanceof LogWindow) || previous.runId !== run?.id) return run && new LogWindow(context, run.id);
  previous.catchUp(following);
  return previous;
}

export function resultToCopy({ scene, context }: Store): string | undefined {
  const run = scene.source instanceof LogWindow ? selectedRun(scene) : undefined;
  if (run && isActive(run)) throw new Refusal('conflict', 'This sub-agent has no result yet.');
  return run && readResult(context, readSubagent(context, run.id));
}
