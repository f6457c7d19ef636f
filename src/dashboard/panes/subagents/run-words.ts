import { basename } from 'node:path';
import type { Overview } from '../../../app/overview/overview.ts';
import { withCommas } from '../../../base/text.ts';
import { clockSpan } from '../../../base/time.ts';
import { activeRuns, isActive, isAtBudget, pendingApproval, type Run, shownState } from '../../../runs/run.ts';
import { memoFor } from '../../memo.ts';
import { safeLine } from '../../text/format.ts';
import type { Paint, Theme } from '../../text/theme.ts';

const STATES = {
  queued: ['◌', 'queued', 'muted'],
  held: ['!', 'held', 'warn'],
  pending: ['◌', 'pending', 'accent'],
  running: ['●', 'running', 'accent'],
  done: ['✓', 'done', 'good'],
  failed: ['✗', 'failed', 'bad'],
  error: ['✗', 'failed', 'bad'],
  timed_out: ['✗', 'timed out', 'bad'],
  lost: ['✗', 'lost', 'bad'],
  cancelled: ['⊘', 'cancelled', 'muted'],
} as const;

/** A state shows as a glyph and a word as well as a colour. */
export function runLook(run: Run, theme: Theme): { glyph: string; word: string; paint: Paint } {
  if (pendingApproval(run)) return { glyph: '◆', word: 'approve?', paint: theme.warn };
  if (isActive(run) && run.cancel_requested) return { glyph: '⊘', word: 'stopping', paint: theme.warn };
  if (isAtBudget(run)) return { glyph: '!', word: 'budget?', paint: theme.warn };
  if (run.phase === 'waiting') return { glyph: '◌', word: 'waiting', paint: theme.muted };
  const [glyph, word, tone] = STATES[shownState(run)];
  return { glyph, word, paint: theme[tone] };
}

export function elapsed(run: Run, now: number): string {
  return clockSpan((isActive(run) ? now : (run.finished ?? run.updated ?? 0)) - (run.started ?? run.created));
}

export function projectOf({ isolation, cwd }: Run): string {
  return safeLine(basename(isolation?.top ?? cwd ?? ''));
}

/** Each queued run's place in the queue, from 1, by its id. */
export function queueOf({ runs }: Overview): Map<string, number> {
  const active = activeRuns(runs);
  return memoFor(active, [], () => {
    const queued = active.filter(({ phase }) => phase === 'queued');
    queued.sort((a, b) => (a.attempt.admitted ?? 0) - (b.attempt.admitted ?? 0));
    return new Map(queued.map(({ id }, index) => [id, index + 1]));
  });
}

export const queuePlace = ({ id }: Run, overview: Overview): number => queueOf(overview).get(id) ?? 1;

export function countsCell({ added, removed }: { added: number; removed: number }, theme: Theme): string {
  return `${theme.good(`+${withCommas(added)}`)} ${theme.bad(`−${withCommas(removed)}`)}`;
}

export function reviewState({ changes }: Run): string | undefined {
  if (changes?.review === 'branched') return `on the branch ${safeLine(changes.branch ?? '')}`;
  return changes?.review === 'pending' ? 'not reviewed' : changes?.review;
}
