import type { Overview } from '../../../app/overview/overview.ts';
import { plural } from '../../../base/text.ts';
import { activeRuns, countWorking, isActive, type Run, shownState, unreviewedChanges } from '../../../runs/run.ts';
import type { Look, PaneList } from '../../list.ts';
import type { Link } from '../../situation.ts';
import { age, clipped, shortId } from '../../text/format.ts';
import { hasWideRequest } from './request.ts';
import { countsCell, elapsed, projectOf, queueOf, queuePlace, runLook } from './run-words.ts';
import { taskCell } from './task-cell.ts';

const WIDE = 60;
const RECENT = 20;

/** A narrow list has no column for the project, and names it only when the newest runs have several. */
function taskWithProject(run: Run, { overview, theme }: Look): string {
  const projects = new Set(overview.runs.slice(0, RECENT).flatMap((each) => each.isolation?.top ?? each.cwd ?? []));
  const task = taskCell(run, overview);
  return projects.size > 1 && run.cwd ? `${theme.muted(clipped(projectOf(run), 8))} ${task}` : task;
}

/** A run that waits for another shows that one's id. Its place in the queue would mislead, as later runs pass it. */
function queueWords(run: Run, overview: Overview): string {
  const awaited = run.after && activeRuns(overview.runs).find(({ id }) => run.after?.includes(id));
  return awaited ? `after ${shortId(awaited.id)}` : `queued #${queuePlace(run, overview)}`;
}

/** Those that have started come first, so that a long queue cannot push them out of a short pane. */
function inListOrder(overview: Overview): Run[] {
  const active = overview.runs.filter(isActive);
  const queue = queueOf(overview);
  const place = ({ id }: Run): number => queue.get(id) ?? 0;
  return [...active.sort((a, b) => place(a) - place(b)), ...overview.runs.filter((run) => !isActive(run))];
}

function stateCell(run: Run, { overview, theme, now }: Look): string {
  const { word, paint } = runLook(run, theme);
  const changes = unreviewedChanges(run);
  // A rename or a binary file changes no line.
  if (changes) return changes.added + changes.removed > 0 ? countsCell(changes, theme) : plural(changes.files, 'file');
  if (word === 'queued') return paint(queueWords(run, overview));
  if (word === 'done' && run.changes && run.changes.review !== 'pending') return theme.muted(run.changes.review);
  if (word === 'running') return paint(elapsed(run, now));
  return word === 'done' ? theme.muted(`done ${age(run.finished ?? run.created, now)}`) : paint(word);
}

export const runList: PaneList<Run> = {
  id: 'subagents',
  title: 'Sub-agents',
  dependsOn: ({ overview }) => [overview.runs],
  gather: ({ overview }) => inListOrder(overview),
  total: ({ runCount }) => runCount,
  needsWidth: hasWideRequest,
  columns: [
    { title: '', width: 1, cell: (run, { theme }) => runLook(run, theme).paint(runLook(run, theme).glyph) },
    { title: 'ID', width: 6, minWidth: 46, cell: (run, { theme }) => theme.muted(shortId(run.id)) },
    { title: 'PROJECT', width: 10, minWidth: WIDE, cell: (run, { theme }) => theme.muted(projectOf(run)) },
    { title: 'TASK', width: 'fill', minWidth: WIDE, cell: (run, { overview }) => taskCell(run, overview) },
    { title: 'TASK', width: 'fill', belowWidth: WIDE, cell: taskWithProject },
    { title: 'STATE', width: 'fit', align: 'right', cell: stateCell },
  ],
  keyOf: (run) => run.id,
  textOf: (run) =>
    `${run.id} ${run.status} ${shownState(run)} ${run.session_channel}:${run.session_chat_id} ${projectOf(run)} ${run.task}`,
  notes: ({ overview, theme }) => {
    const active = countWorking(overview.runs);
    const queued = queueOf(overview).size;
    const slots = `${active}/${overview.settings.maxRuns}`;
    const withQueue = queued > 0 ? [`${slots} running, ${queued} queued`, `${slots}, ${queued} queued`] : [];
    return [...withQueue, `${slots} running`].map(active > 0 ? theme.accent : theme.muted);
  },
  empty: ({ key }) => [
    `No sub-agents. ${key('spawn', 'spawns one.')}`,
    'A sub-agent works on a task in the background, and goes on after you quit.',
  ],
};

export const toRun = (id: string): Link => ({ label: `sub-agent ${shortId(id)}`, pane: 'subagents', key: id });
