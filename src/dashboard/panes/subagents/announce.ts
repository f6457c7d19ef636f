import type { Overview } from '../../../app/overview/overview.ts';
import { isActive, isAtBudget, pendingApproval, type Run } from '../../../runs/run.ts';
import type { Store } from '../../store/store.ts';
import { safeLine, shortId } from '../../text/format.ts';
import { UNSTYLED } from '../../text/theme.ts';
import { fit } from '../../text/width.ts';
import { runLook } from './run-words.ts';

const TASK_COLUMNS = 22;

function news(before: Run | undefined, run: Run, openedAt: number): string | undefined {
  const approval = pendingApproval(run);
  if (approval)
    return approval.id !== (before && pendingApproval(before))?.id && approval.asked > openedAt
      ? 'asks for approval'
      : undefined;
  if (isAtBudget(run)) return before && !isAtBudget(before) ? 'is at its budget' : undefined;
  // A quick run can begin and end between two looks.
  const wasLive = before ? isActive(before) || before.finished !== run.finished : (run.finished ?? 0) > openedAt;
  if (isActive(run) || !wasLive || run.outcome === 'cancelled') return undefined;
  const { word } = runLook(run, UNSTYLED);
  return word === 'done' || word === 'lost' ? `is ${word}` : word;
}

/** Rings the bell and sends a terminal notification when a run ends or asks. Neither holds anyone's text. */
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
  const task = fit(safeLine(run.task), TASK_COLUMNS).trimEnd();
  if (store.ui.notice?.tone !== 'refused') store.tell(`"${task}" ${what}`, 'info');
  if (store.saved.preferences.notify)
    store.screen.writeRaw(`\x07\x1b]9;Arka: Sub-agent ${shortId(run.id)} ${what}\x1b\\`);
}
