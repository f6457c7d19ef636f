import { firstChars, plural } from '../../../base/text.ts';
import type { LogWindow } from '../../../runs/record/log-window.ts';
import { activeRuns, isActive, pendingApproval, type Run, unreviewedChanges } from '../../../runs/run.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { dotted, hanging, safeLine, safeText, shortId } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import { wrap } from '../../text/width.ts';
import { runHead, taskHeading } from './head.ts';
import { requestBlocks } from './request.ts';
import { countsCell, reviewState } from './run-words.ts';
import { digestOf } from './timeline/digest.ts';
import { timelineBlocks } from './timeline/timeline.ts';

const TASK_CHARS = 80;

function changesLines(run: Run, { theme, width, key }: PageLook): string[] {
  const { changes, isolation } = run;
  if (!changes) return [];
  const size = `${countsCell(changes, theme)} in ${plural(changes.files, 'file')}`;
  const state = !isolation && changes.review === 'pending' ? 'in place' : (reviewState(run) ?? '');
  const keys = dotted(theme, key('review', 'review'), key('apply', 'apply'), key('discard', 'discard'));
  return ['', dotted(theme, size, theme.muted(state)), ...(unreviewedChanges(run) ? [keys] : [])].flatMap((line) =>
    wrap(line, width),
  );
}

function whyNoOutput({ phase, held, after = [] }: Run, { overview }: PageLook): string {
  if (phase !== 'queued' || held) return 'No output yet…';
  const ahead = activeRuns(overview.runs).filter(({ id }) => after.includes(id));
  const names = ahead.map(({ id, task }) => `${shortId(id)}  ${safeLine(firstChars(task, TASK_CHARS))}`);
  return ahead.length > 0 ? ['It waits for:', ...names].join('\n') : 'It waits its turn.';
}

/** What follows the timeline, from the run's record: a request, unread messages, the result and the changes. */
function closingBlocks(run: Run, hasLog: boolean, look: PageLook): Block[] {
  const { theme, width } = look;
  const approval = pendingApproval(run);
  const unread = (run.attempt.inbox ?? []).flatMap((text) => hanging(theme.muted('unread › '), safeText(text), width));
  if (approval) return [fixedBlock('unread', unread), ...requestBlocks(approval, look)];
  if (isActive(run))
    return [fixedBlock('working', [...unread, ...(hasLog ? [] : wrap(theme.muted(whyNoOutput(run, look)), width))])];
  const stored = hasLog ? [] : proseBlocks('result', run.result ?? '', 'markdown', width, theme);
  const cause = !hasLog && run.error ? hanging(theme.bad('✗ '), safeLine(run.error), width) : [];
  const silent = !hasLog && !run.result && !run.error ? [theme.muted('It gave no output.')] : [];
  return [...stored, fixedBlock('end', [...cause, ...silent, ...unread, ...changesLines(run, look)])];
}

/** `opened` is the key of the step that shows all of its output. */
export function runPage(run: Run, log: LogWindow | undefined, opened: string | undefined, look: PageLook): Page {
  const { theme, width } = look;
  const wholeTask =
    taskHeading(run, width).isCut && (log?.atStart ?? true)
      ? [...proseBlocks('task', run.task, 'muted', width, theme), fixedBlock('task/gap', [''])]
      : [];
  const timeline = log ? timelineBlocks(log, opened, look) : [];
  return {
    title: `Sub-agent ${safeLine(run.id)}`,
    head: runHead(run, log && digestOf(log), look),
    restsAt: 'end',
    window: log,
    live: isActive(run),
    blocks: [...wholeTask, ...timeline, ...((log?.atEnd ?? true) ? closingBlocks(run, timeline.length > 0, look) : [])],
  };
}
