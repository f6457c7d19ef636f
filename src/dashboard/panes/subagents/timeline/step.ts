import { lastChars, trimOutput } from '../../../../base/text.ts';
import { memoFor } from '../../../memo.ts';
import type { PageLook } from '../../../pages/page.ts';
import { type Block, fixedBlock, prefixed } from '../../../pages/viewport.ts';
import { diffBlocks } from '../../../text/diff.ts';
import { diffCounts } from '../../../text/diff-pieces.ts';
import { safeLine, safeText, spread, withoutColours } from '../../../text/format.ts';
import { proseBlocks } from '../../../text/prose.ts';
import { fit, wrap } from '../../../text/width.ts';
import { countsCell } from '../run-words.ts';
import type { Step } from './digest.ts';

/** How much shows under a step that is not open: while it runs, and when it has failed. */
const LAST_LINES = 5;
const LAST_CHARS = 2000;
const MARGIN = '│ ';

/** Output as a terminal would show it: a progress bar rewrites its line with CR, and only the last version stays. */
const asShown = (output: string): string =>
  trimOutput(withoutColours(output))
    .split('\n')
    .map((line) => line.trimEnd().split('\r').at(-1))
    .join('\n');

function heading(step: Step, { theme, width }: PageLook): string {
  const { summary, result, cutOff } = step;
  const counts = memoFor(step, [], () => result?.diff && diffCounts(result.diff));
  const outcome = counts ? countsCell(counts, theme) : theme.muted(safeLine(result?.summary ?? ''));
  let glyph = cutOff ? theme.muted('⊘') : theme.accent('◌');
  if (result) glyph = result.ok ? theme.good('✓') : theme.bad('✗');
  return spread(`${glyph} ${safeLine(summary)}`, outcome, width);
}

function lastLines({ printed, result }: Step, { theme, width }: PageLook): string[] {
  if (result?.ok) return [];
  const lines = asShown(lastChars(result?.output ?? printed, LAST_CHARS)).split('\n');
  // The heading has the summary already.
  const telling = lines.filter((line) => line !== '' && line !== result?.summary && line !== `[${result?.summary}]`);
  return telling.slice(-LAST_LINES).map((line) => theme.muted(fit(MARGIN + safeText(line), width).trimEnd()));
}

export function closedStepLines(step: Step, look: PageLook): string[] {
  return [heading(step, look), ...lastLines(step, look)];
}

function contentBlocks(key: string, { printed, result }: Step, { theme, width }: PageLook): Block[] {
  const margin = theme.muted(MARGIN);
  if (result?.diff) return diffBlocks(key, result.diff, { theme, width, margin });
  const output = asShown(result?.output ?? printed);
  const style = output ? 'plain' : 'muted';
  return prefixed(margin, proseBlocks(key, output || 'No output.', style, width - MARGIN.length, theme));
}

/** A step with all of its output, or its diff. */
export function openStepBlocks(key: string, step: Step, look: PageLook): Block[] {
  const { theme, width } = look;
  const content = (): Block[] => contentBlocks(key, step, look);
  const line = heading(step, look);
  const summary = safeLine(step.summary);
  const whole = line.includes(summary) ? [] : wrap(theme.bold(summary), width - MARGIN.length);
  return [
    fixedBlock(key, [theme.selected(line), ...whole.map((row) => theme.muted(MARGIN) + row)]),
    ...(step.result ? memoFor(step.result, [key, width, theme], content) : content()),
  ];
}
