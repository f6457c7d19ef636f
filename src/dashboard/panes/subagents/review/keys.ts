import { isActive, type Run } from '../../../../runs/run.ts';
import type { BindingTable, Words } from '../../../binding.ts';
import type { FullPage } from '../../../pane.ts';
import type { Situation } from '../../../situation.ts';
import type { Store } from '../../../store/store.ts';
import { reviewState } from '../run-words.ts';
import { NO_RUN, REVIEW, selectedRun } from '../selected-run.ts';
import { apply, branch, discard, redo, sendBack, toFile, toggleReview } from './actions.ts';
import { reviewPage as page } from './page.ts';
import { Review, readReview } from './review.ts';

function notAwaitingReview(situation: Situation): Words {
  const run = selectedRun(situation);
  if (!run) return NO_RUN;
  if (isActive(run)) return 'This sub-agent has not ended.';
  if (!run.changes) return 'This sub-agent has no changes.';
  return run.changes.review !== 'pending' && `Its changes are already ${reviewState(run)}.`;
}

function notApplicable(situation: Situation): Words {
  const inPlace = 'It worked in place, so its changes are already in your files.';
  return notAwaitingReview(situation) || (!selectedRun(situation)?.isolation && inPlace);
}

const hasChanges = (run: Run | undefined): boolean => !!run && (!!run.changes || (!!run.deadline && !!run.isolation));

/** A label for the review page only, as a pane's footer is full already. */
const onPage =
  (label: string) =>
  ({ ui }: Situation): Words =>
    ui.page === REVIEW && label;

const SHARED = { alsoIn: ['attention'], alsoOn: REVIEW } as const;

// biome-ignore format: one binding to a line reads as the table that it is
export const REVIEW_KEYS: BindingTable<Store> = {
  review: { ...SHARED, keys: ['v'], label: (s): Words => s.ui.page !== REVIEW && hasChanges(selectedRun(s)) && 'review', help: "Review the run's changes", command: 'subagent diff', unless: (s): Words => s.ui.page !== REVIEW && !selectedRun(s) && NO_RUN, run: toggleReview },
  apply: { ...SHARED, keys: ['A'], label: 'apply', help: "Apply the run's changes to your files", command: 'subagent apply', writes: true, unless: notApplicable, run: apply },
  discard: { ...SHARED, keys: ['X'], label: 'discard', help: "Discard the run's changes", command: 'subagent discard', writes: true, unless: notAwaitingReview, run: discard },
  'send-back': { ...SHARED, keys: ['C'], label: onPage('comment'), help: 'Send the run back with a comment', command: 'subagent resume', writes: true, unless: notAwaitingReview, run: sendBack },
  branch: { ...SHARED, keys: ['b'], label: onPage('branch'), help: "Put the run's changes on a new branch", command: 'subagent apply --branch', writes: true, unless: notApplicable, run: branch },
  redo: { ...SHARED, keys: ['R'], label: onPage('redo'), help: "Have the run redo its work on today's files", command: 'subagent redo', writes: true, unless: notApplicable, run: redo },
};

export const reviewPage: FullPage<Store> = {
  id: REVIEW,
  title: 'Review',
  covers: true,
  detail: { read: readReview, page },
  // biome-ignore format: one binding to a line reads as the table that it is
  bindings: {
    'next-file': { keys: [']'], label: ({ source }): Words => source instanceof Review && (source.changes?.files.length ?? 0) > 1 && 'next file', help: 'To the next file', motion: true, run: (store): void => toFile(store, 1) },
    'previous-file': { keys: ['['], help: 'To the file before', motion: true, run: (store): void => toFile(store, -1) },
  },
};
