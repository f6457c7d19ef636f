import { firstChars, plural, withCommas } from '../../../base/text.ts';
import { clockSpan } from '../../../base/time.ts';
import { attachedChat, isActive, isPythons, pendingApproval, type Run, secondsLeft } from '../../../runs/run.ts';
import type { PageLook } from '../../pages/page.ts';
import { progressBar } from '../../text/charts.ts';
import { runCost } from '../../text/costs.ts';
import { ago, dotted, safeLine, safeText, shortId } from '../../text/format.ts';
import { fit, textWidth, wrap } from '../../text/width.ts';
import { requestHeading } from './request.ts';
import { elapsed, projectOf, queuePlace, runLook } from './run-words.ts';
import type { Digest } from './timeline/digest.ts';

const TASK_LINES = 2;
const ROOMY = 60;
const ROOMY_WITH_REQUEST = 80;
const NEARLY_FULL = 0.8;
/** A narrower head leaves out what would otherwise be cut in the middle of a figure. */
const NARROW = 48;

function stateLine(run: Run, { overview, theme, now, width }: PageLook): string {
  const { glyph, word, paint } = runLook(run, theme);
  const state = paint(`${glyph} ${word === 'approve?' ? 'waiting' : word}`);
  const left = secondsLeft(run, now);
  if (!isActive(run)) {
    const code = run.status === 'failed' && run.outcome !== 'lost' && !!run.exit_code && `exit ${run.exit_code}`;
    const when = run.finished ?? run.created;
    const took = !!run.finished && !!run.started && `took ${elapsed(run, now)}`;
    return dotted(theme, state, took, width >= NARROW && code, when > 0 && ago(when, now));
  }
  if (run.held) return dotted(theme, state, safeLine(run.held));
  if (run.phase === 'queued')
    return dotted(theme, state, `place ${queuePlace(run, overview)}`, ago(run.attempt.admitted ?? run.created, now));
  if (left === undefined) return `${state} ${elapsed(run, now)}`;
  const used = 1 - left / (run.attempt.timeout ?? (run.deadline ?? 0) - (run.started ?? run.created));
  const start = `${state} ${elapsed(run, now)} `;
  const end = ` ${clockSpan(left)} left`;
  const barWidth = Math.max(0, Math.min(24, width - textWidth(start + end)));
  return start + progressBar(used, barWidth, used > 0.9 ? theme.warn : theme.accent, theme) + end;
}

function detailsLine(run: Run, digest: Digest | undefined, { overview, theme, width }: PageLook): string {
  const chat = attachedChat(run);
  const tokens = (run.tokens ?? 0) + (digest && isActive(run) ? digest.tokens : 0);
  const parts = [
    isPythons(run) ? 'Python Arka' : run.attempt.engine,
    run.after && `after ${run.after.map(shortId).join(', ')}`,
    runCost(overview, run),
    width >= NARROW && tokens > 0 && plural(tokens, 'token'),
    chat && `to ${chat.channel}:${chat.chatId}`,
    run.routine_id && `routine ${run.routine_id}`,
    run.attempt.allow && `may ${run.attempt.allow.join(', ')}`,
  ];
  return theme.muted(safeLine(parts.filter(Boolean).join(' · ')));
}

function contextUsage({ used, window }: NonNullable<Digest['context']>, { theme, width }: PageLook): string {
  if (!window) return theme.muted(`context ${width < NARROW ? withCommas(used) : plural(used, 'token')}`);
  const share = used / window;
  const paint = share >= NEARLY_FULL ? theme.warn : theme.muted;
  const percent = `${Math.round(share * 100)}%`;
  if (width < ROOMY) return paint(`context ${percent}`);
  return `${paint('context')} ${progressBar(share, 8, paint, theme)} ${paint(`${percent} of ${withCommas(window)}`)}`;
}

function workLine(run: Run, digest: Digest | undefined, look: PageLook): string {
  const { theme } = look;
  const plan = digest?.plan?.steps;
  return dotted(
    theme,
    digest?.context && contextUsage(digest.context, look),
    plan && theme.muted(`plan ${plan.filter(({ status }) => status === 'completed').length}/${plan.length}`),
    run.cwd && theme.muted(`in ${run.isolation ? 'a copy of ' : ''}${projectOf(run)}`),
  );
}

/** The task as the head shows it, and whether that is all of it. */
export function taskHeading({ task }: Run, width: number): { lines: string[]; isCut: boolean } {
  const lines = wrap(safeText(firstChars(task, TASK_LINES * width * 2)), width);
  return lines.length > TASK_LINES ? { lines: [fit(safeLine(task), width)], isCut: true } : { lines, isCut: false };
}

/** The fixed header of a run's page. A short screen drops its last lines first. */
export function runHead(run: Run, digest: Digest | undefined, look: PageLook): string[] {
  const { theme, width } = look;
  const approval = pendingApproval(run);
  // On a small screen, the request needs these lines more.
  const details =
    approval && width < ROOMY_WITH_REQUEST ? [] : [detailsLine(run, digest, look), workLine(run, digest, look)];
  const facts = [stateLine(run, look), ...details];
  const warning = isActive(run) && digest?.warning;
  return [
    ...(approval ? [fit(requestHeading(approval, look), width)] : []),
    ...taskHeading(run, width).lines.map(theme.bold),
    ...facts.filter(Boolean).map((line) => fit(line, width)),
    ...(warning ? wrap(theme.warn(`! ${safeLine(warning)}`), width) : []),
    ...(approval ? [] : ['']),
  ];
}
