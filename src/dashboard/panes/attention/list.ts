import { type Concern, concernsOf } from '../../../app/overview/concerns.ts';
import { fingerprint } from '../../../base/text.ts';
import type { Chat } from '../../../chats/chat.ts';
import type { ListInputs, Look, PaneList } from '../../list.ts';
import { age, dotted, safeLine } from '../../text/format.ts';
import { listedChat } from '../sessions/list.ts';
import { quotedName } from '../sessions/turn-blocks.ts';
import { taskCell } from '../subagents/task-cell.ts';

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
  if (concern?.kind === 'review' && concern.run.status === 'failed') return 'continue';
  return (concern && !concern.byHand && FIXES[concern.kind]) ?? false;
}

function chatWaiting(concern: Concern): Chat | undefined {
  if (concern.kind === 'paused') return concern.chat;
  if (concern.kind !== 'unanswered') return undefined;
  const { channel = '', chat_id: chatId = '' } = concern.delivery;
  return { channel, chatId };
}

/** A chat's id does not say who is waiting, so the row starts with the sender's name. */
function whatCell(concern: Concern, { overview, theme }: Look): string {
  if ('run' in concern) return taskCell(concern.run, overview, concern.text);
  const chat = chatWaiting(concern);
  const sender = chat && listedChat(overview, chat)?.sender;
  return dotted(theme, sender && quotedName(sender), safeLine(concern.text));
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
    { title: 'WHAT', width: 'fill', cell: whatCell },
    { title: 'FIX', width: 'fit', minWidth: 66, cell: fixCell },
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
