import { basename } from 'node:path';
import type { Overview } from '../../../app/overview/overview.ts';
import { plural, withCommas } from '../../../base/text.ts';
import { clockSpan } from '../../../base/time.ts';
import {
  activeRuns,
  countWorking,
  isActive,
  isAtBudget,
  pendingApproval,
  type Run,
  shownState,
  unreviewedChanges,
} from '../../../runs/run.ts';
import type { Look, PaneList } from '../../list.ts';
import { rememberFor } from '../../remember.ts';
import type { Link } from '../../situation.ts';
import { age, safeLine, shortId } from '../../text/format.ts';
import type { Paint, Theme } from '../../text/theme.ts';
import { fit } from '../../text/width.ts';

const WIDE = 60;
const RECENT = 20;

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

/** The queued runs by their ids, in the order that they were admitted. */
function queueOf({ runs }: Overview): Map<string, number> {
  const active = activeRuns(runs);
  return rememberFor(active, [], () => {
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

/** A narrow list has no column for the project, and names it only when the newest runs have several. */
function taskWithProject(run: Run, { overview, theme }: Look): string {
  const projects = new Set(overview.runs.slice(0, RECENT).flatMap((each) => each.isolation?.top ?? each.cwd ?? []));
  return `${projects.size > 1 && run.cwd ? `${theme.muted(fit(projectOf(run), 8).trimEnd())} ` : ''}${safeLine(run.task)}`;
}

function stateCell(run: Run, { overview, theme, now }: Look): string {
  const { word, paint } = runLook(run, theme);
  const changes = unreviewedChanges(run);
  // A rename or a binary file changes no line.
  if (changes) return changes.added + changes.removed > 0 ? countsCell(changes, theme) : plural(changes.files, 'file');
  if (word === 'queued') return paint(`queued ${queuePlace(run, overview)}`);
  if (word === 'done' && run.changes && run.changes.review !== 'pending') return theme.muted(run.changes.review);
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
    { title: 'PROJECT', width: 10, needs: WIDE, cell: (run, { theme }) => theme.muted(projectOf(run)) },
    { title: 'TASK', width: 'fill', needs: WIDE, cell: (run) => safeLine(run.task) },
    { title: 'TASK', width: 'fill', under: WIDE, cell: taskWithProject },
    { title: 'STATE', width: 'fit', align: 'right', cell: stateCell },
  ],
  keyOf: (run) => run.id,
  textOf: (run) =>
    `${run.id} ${run.status} ${shownState(run)} ${run.session_channel}:${run.session_chat_id} ${projectOf(run)} ${run.task}`,
  note: ({ overview, theme }) => {
    const active = countWorking(overview.runs);
    const queued = queueOf(overview).size;
    const words = `${active}/${overview.settings.maxRuns} running${queued > 0 ? ` +${queued}` : ''}`;
    return (active > 0 ? theme.accent : theme.muted)(words);
  },
  empty: ({ key }) => [
    `No sub-agents. ${key('spawn')} spawns one.`,
    'A sub-agent works on a task in the background, and goes on after you quit.',
  ],
};

export const toRun = (id: string): Link => ({ label: `sub-agent ${shortId(id)}`, pane: 'subagents', key: id });
