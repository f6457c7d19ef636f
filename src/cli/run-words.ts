import { dollars } from '../agents/usage/money.ts';
import type { Context } from '../base/context.ts';
import { type QueueStanding, queueStandings } from '../runs/queue/queue-standing.ts';
import {
  type Approval,
  changesLabel,
  isAtBudget,
  pendingApproval,
  type Run,
  shownState,
  unreviewedChanges,
} from '../runs/run.ts';
import { warn } from './output.ts';

/** An ordinary failure is headed `failed`, as in Python Arka. */
export const heading = (run: Run): string =>
  `Sub-agent ${run.id} [${run.outcome === 'error' ? run.status : shownState(run)}]`;

export function warnIfFailed(run: Run): void {
  warn(run.error && `Sub-agent ${run.id} failed: ${run.error}`);
}

export function approvalHint(id: string, approval: Approval): string {
  return `Answer with: subagent approve ${id} --request ${approval.id} (or deny)`;
}

/** What keeps a run from working, in a few words. */
export function whyWaiting(run: Run, queued: QueueStanding | undefined): string | undefined {
  if (isAtBudget(run)) return 'at its budget';
  if (run.phase === 'waiting') return pendingApproval(run) ? 'waits for your approval' : 'waits for a slot';
  if (!queued) return undefined;
  const { held, place, waits_for } = queued;
  return held ?? [place && `place ${place}`, waits_for && `after ${waits_for.join(', ')}`].filter(Boolean).join(', ');
}

export function budgetNote(run: Run): string | undefined {
  if (!isAtBudget(run)) return undefined;
  return `Sub-agent ${run.id} has spent its ${dollars(run.budget ?? 0)}. Give it more: subagent budget ${run.id} DOLLARS`;
}

export function reviewNote(run: Run): string | undefined {
  const changes = unreviewedChanges(run);
  return (
    changes && `Its changes (${changesLabel(changes)}) wait for you: subagent diff ${run.id}, then apply or discard.`
  );
}

export function queueNote(context: Context, run: Run): string | undefined {
  if (run.phase !== 'queued') return undefined;
  if (!run.held) {
    // It has no place when another process has just taken it from the queue.
    const standing = whyWaiting(run, queueStandings(context)(run));
    return standing ? `Sub-agent ${run.id} is queued: ${standing}.` : undefined;
  }
  const waysOut = `Mend that, start this one anyway with \`subagent release ${run.id}\`, or cancel it.`;
  return `Sub-agent ${run.id} is held: ${run.held}. ${waysOut}`;
}
