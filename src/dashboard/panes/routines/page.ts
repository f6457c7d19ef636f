import { plural } from '../../../base/text.ts';
import { roughSpan } from '../../../base/time.ts';
import { type RoutineView, scheduleLabel } from '../../../routines/routine.ts';
import { agentTask } from '../../../routines/routine-action.ts';
import type { RoutineResult } from '../../../routines/state/past-runs.ts';
import { type Page, type PageLook, plainPage } from '../../pages/page.ts';
import { ago, clockTime, facts, safeLine, safeText, shortId } from '../../text/format.ts';
import { type ProseStyle, proseBlocks } from '../../text/prose.ts';
import { outcomeGlyph } from './list.ts';

const RESULT_LINES = 6;

function resultLines(result: RoutineResult, style: ProseStyle, { theme, now, width }: PageLook): string[] {
  const { ts, outcome, detail, text } = result;
  const [start] = proseBlocks('result', text ?? detail ?? '', style, width, theme);
  const lines = start?.lines().filter(Boolean) ?? [];
  const shown = lines.length > RESULT_LINES ? [...lines.slice(0, RESULT_LINES), theme.muted('…')] : lines;
  return ['', `${outcomeGlyph(outcome, theme)} ${theme.muted(clockTime(ts, now))}`, ...shown];
}

export function routinePage(view: RoutineView, look: PageLook, results: RoutineResult[] = []): Page {
  const { routine, nextRun, runner, problem, last, missed } = view;
  const { theme, width, now, key } = look;
  const runBy = {
    scheduler: 'the scheduler',
    'python-timer': "Python Arka's own timer, so the scheduler leaves it alone",
    nobody: theme.warn(`Nothing: the scheduler is off. ${key('toggle-scheduler', 'starts it.')}`),
  }[runner];
  const run = last?.runId ? `, sub-agent ${shortId(last.runId)}` : '';
  const lastRun = last
    ? `${outcomeGlyph(last.outcome, theme)} ${last.outcome}, ${ago(last.ts, now)}${run}`
    : 'none yet';
  const next = nextRun !== undefined && `${clockTime(nextRun, now)}, in ${roughSpan(nextRun - now)}`;
  const task = agentTask(routine.action);
  return plainPage(`Routine ${safeLine(routine.id)}`, width, [
    theme.bold(safeText(routine.reminder ? `Reminder: ${routine.reminder}` : (task ?? routine.action))),
    '',
    facts(theme, width, [
      ['Schedule', safeLine(scheduleLabel(routine))],
      ['Sends to', safeLine(routine.to ?? '')],
      ['Done by', safeLine([routine.agent, routine.model].filter(Boolean).join(', '))],
      ['Folder', safeLine([routine.cwd, routine.isolate && '(an isolated copy)'].filter(Boolean).join(' '))],
      ['Allowed', safeLine([routine.allow ?? []].flat().join(', '))],
      ['State', routine.enabled ? theme.good('● on') : `○ off. ${key('toggle-routine', 'turns it on.')}`],
      ['Problem', problem && theme.bad(safeLine(problem))],
      ['Next run', routine.enabled && next],
      ['Run by', routine.enabled && runBy],
      ['Last run', lastRun],
      ['Missed', missed && theme.warn(`${plural(missed.count, 'run')}, the last at ${clockTime(missed.ts, now)}`)],
    ]),
    // An agent writes Markdown, and a command does not.
    results.flatMap((result) => resultLines(result, task && result.text ? 'markdown' : 'plain', look)),
  ]);
}
