import { plural } from '../../../base/text.ts';
import { roughSpan } from '../../../base/time.ts';
import type { RoutineView } from '../../../routines/routine.ts';
import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import { ago, clockTime, facts, safeLine, safeText, shortId } from '../../text/format.ts';
import { outcomeGlyph } from './list.ts';

export function routinePage({ routine, nextRun, runner, problem, last, missed }: RoutineView, look: PageLook): Page {
  const { theme, width, now, key } = look;
  const runBy = {
    scheduler: 'the scheduler',
    'python-timer': "Python Arka's own timer, so the scheduler leaves it alone",
    nobody: theme.warn(`Nothing: the scheduler is off. ${key('toggle-scheduler')} starts it.`),
  }[runner];
  const run = last?.runId ? `, sub-agent ${shortId(last.runId)}` : '';
  return plainPage(`Routine ${safeLine(routine.id)}`, width, [
    theme.bold(safeText(routine.action)),
    '',
    facts(theme, width, [
      ['Schedule', safeLine(routine.schedule)],
      ['State', routine.enabled ? theme.good('● on') : `○ off. ${key('toggle-routine')} turns it on.`],
      ['Problem', problem && theme.bad(safeLine(problem))],
      [
        'Next run',
        routine.enabled && nextRun !== undefined && `${clockTime(nextRun, now)}, in ${roughSpan(nextRun - now)}`,
      ],
      ['Run by', routine.enabled && runBy],
      [
        'Last run',
        last ? `${outcomeGlyph(last.outcome, theme)} ${last.outcome}, ${ago(last.ts, now)}${run}` : 'none yet',
      ],
      ['', last?.detail && safeLine(last.detail)],
      ['Missed', missed && theme.warn(`${plural(missed.count, 'run')}, the last at ${clockTime(missed.ts, now)}`)],
    ]),
  ]);
}
