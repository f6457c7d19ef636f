import { firstChars, plural } from '../../../base/text.ts';
import { clockSpan } from '../../../base/time.ts';
import type { LogWindow } from '../../../runs/log-window.ts';
import {
  type Approval,
  attachedChat,
  isActive,
  isPythons,
  pendingApproval,
  type Run,
  secondsLeft,
} from '../../../runs/run.ts';
import type { Page, PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { ago, dotted, hanging, progressBar, safeLine, safeText, shortId } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import { fit, textWidth, wrap } from '../../text/width.ts';
import { elapsed, runLook } from './list.ts';
import { requestBlocks, requestLength, timelineBlocks, tokensSoFar } from './timeline.ts';

const TASK_LINES = 2;

function stateLine(run: Run, { theme, now, width }: PageLook): string {
  const { glyph, word, paint } = runLook(run, theme);
  const state = paint(`${glyph} ${word === 'approve?' ? 'waiting' : word}`);
  const left = secondsLeft(run, now);
  if (!isActive(run)) {
    const code = run.status === 'failed' && run.outcome !== 'lost' && !!run.exit_code && `exit ${run.exit_code}`;
    const when = run.finished ?? run.created;
    return dotted(
      theme,
      state,
      !!run.finished && !!run.started && `took ${elapsed(run, now)}`,
      code,
      when > 0 && ago(when, now),
    );
  }
  if (run.phase === 'queued')
    return dotted(theme, state, safeLine(run.held ?? ago(run.attempt.admitted ?? run.created, now)));
  if (left === undefined) return `${state} ${elapsed(run, now)}`;
  const used = 1 - left / (run.attempt.timeout ?? (run.deadline ?? 0) - (run.started ?? run.created));
  const [start, end] = [`${state} ${elapsed(run, now)} `, ` ${clockSpan(left)} left`];
  const barWidth = Math.max(0, Math.min(24, width - textWidth(start + end)));
  return start + progressBar(used, barWidth, used > 0.9 ? theme.warn : theme.accent, theme) + end;
}

function detailsLine(run: Run, log: LogWindow | undefined, { theme }: PageLook): string {
  const chat = attachedChat(run);
  const tokens = (run.tokens ?? 0) + (log && isActive(run) ? tokensSoFar(log) : 0);
  const parts = [
    isPythons(run) ? 'Python Arka' : run.attempt.engine,
    run.after && `after ${run.after.map(shortId).join(', ')}`,
    tokens > 0 && plural(tokens, 'token'),
    chat && `to ${chat.channel}:${chat.chatId}`,
    run.routine_id && `routine ${run.routine_id}`,
    run.attempt.allow && `may ${run.attempt.allow.join(', ')}`,
  ];
  return theme.muted(safeLine(parts.filter(Boolean).join(' · ')));
}

/** It also leads the page's head, where a long request cannot push it out of view. */
function requestHeading({ summary }: Approval, { theme }: PageLook): string {
  return theme.warn(theme.bold(`◆ Wants to ${safeLine(summary)}`));
}

/** What the log does not say, or does not say yet. */
function closingBlocks(run: Run, hasLog: boolean, look: PageLook): Block[] {
  const { theme, width, key } = look;
  const approval = pendingApproval(run);
  const unread = (run.attempt.inbox ?? []).flatMap((text) => hanging(theme.muted('unread › '), safeText(text), width));
  if (approval) {
    const answers = dotted(
      theme,
      `${key('approve')} approve`,
      `${key('deny')} deny`,
      theme.muted(requestLength(approval)),
    );
    return [
      fixedBlock('ask', [...unread, '', ...wrap(requestHeading(approval, look), width)]),
      ...requestBlocks('ask', approval, look),
      fixedBlock('answers', [
        ...(approval.folder ? wrap(theme.muted(`in ${safeLine(approval.folder)}`), width) : []),
        answers,
      ]),
    ];
  }
  if (isActive(run)) return [fixedBlock('working', [...unread, ...(hasLog ? [] : [theme.muted('No output yet…')])])];
  const stored = hasLog ? [] : proseBlocks('result', run.result ?? '', 'markdown', width, theme);
  const cause = !hasLog && run.error ? hanging(theme.bad('✗ '), safeLine(run.error), width) : [];
  const silent = !hasLog && !run.result && !run.error ? [theme.muted('It gave no output.')] : [];
  return [...stored, fixedBlock('end', [...cause, ...silent, ...unread])];
}

export function runPage(run: Run, log: LogWindow | undefined, look: PageLook): Page {
  const { theme, width } = look;
  const task = wrap(safeText(firstChars(run.task, TASK_LINES * width * 2)), width);
  const isLong = task.length > TASK_LINES;
  const heading = isLong ? [fit(safeLine(run.task), width)] : task;
  const wholeTask =
    isLong && (log?.atStart ?? true)
      ? [...proseBlocks('task', run.task, 'muted', width, theme), fixedBlock('task/gap', [''])]
      : [];
  const summary = [
    ...heading.map(theme.bold),
    fit(stateLine(run, look), width),
    fit(detailsLine(run, log, look), width),
  ];
  const approval = pendingApproval(run);
  const timeline = log ? timelineBlocks(log, look) : [];
  return {
    title: `Sub-agent ${safeLine(run.id)}`,
    head: approval ? [fit(requestHeading(approval, look), width), ...summary] : [...summary, ''],
    rests: 'end',
    window: log,
    live: isActive(run),
    blocks: [...wholeTask, ...timeline, ...((log?.atEnd ?? true) ? closingBlocks(run, timeline.length > 0, look) : [])],
  };
}
