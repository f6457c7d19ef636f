import { clockSpan } from '../../../base/time.ts';
import { countWorking, isActive, pendingApproval, type Run, shownState } from '../../../runs/run.ts';
import type { Look, PaneList } from '../../list.ts';
import type { Link } from '../../situation.ts';
import { age, safeLine, shortId } from '../../text/format.ts';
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
  if (run.phase === 'waiting') return { glyph: '◌', word: 'waiting', paint: theme.muted };
  const [glyph, word, tone] = STATES[shownState(run)];
  return { glyph, word, paint: theme[tone] };
}

export function elapsed(run: Run, now: number): string {
  return clockSpan((isActive(run) ? now : (run.finished ?? run.updated ?? 0)) - (run.started ?? run.created));
}

function stateCell(run: Run, { theme, now }: Look): string {
  const { word, paint } = runLook(run, theme);
  if (word === 'running') return paint(elapsed(run, now));
  return word === 'done' ? theme.muted(`done ${age(run.finished ?? run.created, now)}`) : paint(word);
}

export const runList: PaneList<Run> = {
  id: 'subagents',
  title: 'Sub-agents',
  dependsOn: ({ overview }) => [overview.runs],
  gather: ({ overview: { runs } }) => [...runs.filter(isActive), ...runs.filter((run) => !isActive(run))],
  total: ({ runCount }) => runCount,
  columns: [
    { title: '', width: 1, cell: (run, { theme }) => runLook(run, theme).paint(runLook(run, theme).glyph) },
    { title: 'ID', width: 6, needs: 46, cell: (run, { theme }) => theme.muted(shortId(run.id)) },
    { title: 'TASK', width: 'fill', cell: (run) => safeLine(run.task) },
    { title: 'STATE', width: 9, align: 'right', cell: stateCell },
  ],
  keyOf: (run) => run.id,
  textOf: (run) =>
    `${run.id} ${run.status} ${shownState(run)} ${run.session_channel}:${run.session_chat_id} ${run.task}`,
  note: ({ overview, theme }) => {
    const active = countWorking(overview.runs);
    return (active > 0 ? theme.accent : theme.muted)(`${active}/${overview.settings.maxRuns} running`);
  },
  empty: ({ key }) => [
    `No sub-agents. ${key('spawn')} spawns one.`,
    'A sub-agent works on a task in the background, and goes on after you quit.',
  ],
};

export const toRun = (id: string): Link => ({ label: `sub-agent ${shortId(id)}`, pane: 'subagents', key: id });
