import type { Overview } from '../../../app/overview/overview.ts';
import { isActive, isAtBudget, pendingApproval, type Run } from '../../../runs/run.ts';
import { alertPerson } from '../../actions/alert.ts';
import type { Store } from '../../store/store.ts';
import { fitParted } from '../../text/cells.ts';
import { shortId } from '../../text/format.ts';
import { UNSTYLED } from '../../text/theme.ts';
import { runLook } from './run-words.ts';
import { taskCell } from './task-cell.ts';

const TASK_COLUMNS = 22;

function news(before: Run | undefined, run: Run, openedAt: number): string | undefined {
  const approval = pendingApproval(run);
  if (approval) {
    const isNew = approval.id !== (before && pendingApproval(before))?.id && approval.asked > openedAt;
    return isNew ? 'asks for approval' : undefined;
  }
  if (isAtBudget(run)) return before && !isAtBudget(before) ? 'is at its budget' : undefined;
  // A short run can start and end between two overviews.
  const wasLive = before ? isActive(before) || before.finished !== run.finished : (run.finished ?? 0) > openedAt;
  if (isActive(run) || !wasLive || run.outcome === 'cancelled') return undefined;
  const { word } = runLook(run, UNSTYLED);
  return word === 'done' || word === 'lost' ? `is ${word}` : word;
}

/** Reports a run that ends or asks. */
export function announce(store: Store, before: Overview, after: Overview): void {
  if (before.runs === after.runs) return;
  const earlier = new Map(before.runs.map((run) => [run.id, run]));
  const [latest] = after.runs.flatMap((run) => {
    const what = earlier.get(run.id) !== run && news(earlier.get(run.id), run, store.openedAt);
    return what ? { run, what } : [];
  });
  if (!latest) return;
  const { run, what } = latest;
  // A narrow list shows no ids, so the footer names the run by its task.
  const task = fitParted(taskCell(run, after), TASK_COLUMNS).trimEnd();
  alertPerson(store, `"${task}" ${what}`, `Sub-agent ${shortId(run.id)} ${what}`);
}
