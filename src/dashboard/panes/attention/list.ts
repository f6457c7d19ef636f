import { type Concern, concernsOf } from '../../../app/overview/concerns.ts';
import { fingerprint } from '../../../base/text.ts';
import type { ListInputs, Look, PaneList } from '../../list.ts';
import { age, safeLine } from '../../text/format.ts';

/** The one-key fix for each kind of concern that has one. An approval and a review have their own keys. */
const FIXES: Partial<Record<Concern['kind'], string>> = {
  budget: 'give more',
  deadline: 'extend',
  failed: 'continue',
  held: 'release',
  unposted: 'post',
  unanswered: 'replay',
  unsent: 'resend',
  paused: 'reply',
  missed: 'run now',
  routine: 'run now',
  webhook: 'restart',
  scheduler: 'restart',
  damaged: 'set aside',
  stranded: 'merge',
};

export function fixOf(concern: Concern | undefined): string | false {
  return (concern && !concern.byHand && FIXES[concern.kind]) ?? false;
}

function fixCell(concern: Concern, { key }: Look): string {
  if (concern.kind === 'approval') return key('approve', `/ ${key('deny', '')}`);
  if (concern.kind === 'review') return key('review', 'review');
  const fix = fixOf(concern);
  return fix ? key('fix', fix) : '';
}

function glyph({ kind }: Concern, { theme }: Look): string {
  if (kind === 'approval') return theme.warn('◆');
  if (kind === 'review') return theme.accent('›');
  return ['budget', 'deadline', 'held', 'missed', 'paused', 'refused', 'stranded'].includes(kind)
    ? theme.warn('!')
    : theme.bad('✗');
}

/** Failures from more than a week before the dashboard was first opened are not listed. */
const FAILURES_LOOK_BACK = 7 * 86_400;

function openConcerns({ overview, marks, now }: ListInputs): Concern[] {
  const anyDismissed = Object.keys(marks.dismissed).length > 0;
  const concerns = concernsOf(overview, now, marks.since - FAILURES_LOOK_BACK);
  return anyDismissed ? concerns.filter(({ id }) => !(fingerprint(id) in marks.dismissed)) : concerns;
}

export const concernList: PaneList<Concern> = {
  id: 'attention',
  title: 'Needs you',
  aside: true,
  dependsOn: ({ overview, marks, now }) => [
    overview.runs,
    overview.routines,
    overview.deliveries,
    overview.outbox,
    overview.bridges,
    overview.paused,
    overview.damaged,
    overview.webhook,
    overview.scheduler,
    overview.strandedCache,
    overview.fault,
    marks.dismissed,
    Math.floor(now),
  ],
  gather: openConcerns,
  // Beside a page, a narrow screen would cut each row before it says which run or chat it is about.
  needsWidth: () => true,
  columns: [
    { title: '', width: 1, cell: glyph },
    { title: 'WHAT', width: 'fill', cell: ({ text }) => safeLine(text) },
    { title: 'FIX', width: 'fit', minWidth: 48, cell: fixCell },
    { title: 'AGO', width: 3, align: 'right', cell: ({ ts }, { now, theme }) => (ts ? theme.muted(age(ts, now)) : '') },
  ],
  keyOf: ({ id }) => id,
  textOf: ({ kind, text }) => `${kind} ${text}`,
  notes: () => [],
  empty: ({ key }) => [
    `Nothing needs you. ${key('back', 'goes back.')}`,
    'Approvals, changes to review, failed runs, missed routines and damaged files gather here, also while the dashboard is closed.',
  ],
};
