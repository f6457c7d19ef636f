import { roughSpan } from '../../../base/time.ts';
import { type RoutineView, scheduleLabel } from '../../../routines/routine.ts';
import { agentTask } from '../../../routines/routine-action.ts';
import type { Look, PaneList } from '../../list.ts';
import { safeLine } from '../../text/format.ts';
import type { Theme } from '../../text/theme.ts';

/** A pane this wide gives the tasks a column of their own. */
const WIDE = 60;

export function outcomeGlyph(outcome: NonNullable<RoutineView['last']>['outcome'], theme: Theme): string {
  const glyphs = { running: theme.accent('●'), done: theme.good('✓'), failed: theme.bad('✗'), blocked: theme.bad('⊘') };
  return glyphs[outcome];
}

function nextCell({ routine, runner, problem, nextRun }: RoutineView, { theme, now }: Look): string {
  if (!routine.enabled) return theme.muted('off');
  if (problem) return theme.bad('broken');
  if (runner === 'python-timer') return theme.muted('Python');
  const next = nextRun === undefined ? 'never' : `in ${roughSpan(nextRun - now)}`;
  return runner === 'nobody' ? theme.muted(theme.strike(next)) : next;
}

function lastCell({ last, missed }: RoutineView, { theme }: Look): string {
  const misses = missed ? theme.warn(`${Math.min(missed.count, 99)}!`) : '';
  return [misses, last && outcomeGlyph(last.outcome, theme)].filter(Boolean).join(' ');
}

const nameCell = ({ routine }: RoutineView): string => safeLine(routine.id);

const taskCell = ({ routine }: RoutineView, { theme }: Look): string =>
  theme.muted(safeLine(routine.reminder ?? agentTask(routine.action) ?? routine.action));

const scheduleCell = ({ routine }: RoutineView): string => safeLine(scheduleLabel(routine));

const wouldNotRun = ({ overview }: Look): boolean =>
  overview.routines.some(({ routine, runner }) => routine.enabled && runner === 'nobody');

export const routineList: PaneList<RoutineView> = {
  id: 'routines',
  title: 'Routines',
  table: true,
  dependsOn: ({ overview }) => [overview.routines],
  gather: ({ overview }) => overview.routines,
  columns: [
    { title: '', width: 1, cell: ({ routine }, { theme }) => (routine.enabled ? theme.good('●') : theme.muted('○')) },
    {
      title: 'ROUTINE',
      width: 'fill',
      belowWidth: WIDE,
      cell: (view, look) => `${nameCell(view)} ${taskCell(view, look)}`,
    },
    { title: 'ROUTINE', width: 'fit', minWidth: WIDE, cell: nameCell },
    { title: 'TASK', width: 'fill', minWidth: WIDE, cell: taskCell },
    { title: 'SCHEDULE', width: 9, minWidth: 46, belowWidth: WIDE, cell: scheduleCell },
    { title: 'SCHEDULE', width: 14, minWidth: WIDE, cell: scheduleCell },
    { title: 'NEXT', width: 7, cell: nextCell },
    { title: 'LAST', width: 4, align: 'right', cell: lastCell },
  ],
  keyOf: ({ routine }) => routine.id,
  textOf: ({ routine }) => `${routine.id} ${scheduleLabel(routine)} ${routine.action}`,
  notes: (look) => {
    const { theme, overview } = look;
    if (overview.scheduler.state === 'running') return [theme.good('scheduler on')];
    return wouldNotRun(look) ? ['nothing runs them', 'none will run'].map(theme.warn) : [theme.muted('scheduler off')];
  },
  empty: ({ key }) => [
    `No routines. ${key('new-routine', 'adds one.')}`,
    'A routine gives your agent a task on a schedule, such as "daily 9am".',
  ],
};
