import { describeGrant, type Grant } from '../../../gates/approval.ts';
import { type Approval, pendingApproval, type Run } from '../../../runs/run.ts';
import { memoFor } from '../../memo.ts';
import type { PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { diffBlocks } from '../../text/diff.ts';
import { dotted, excerpt, hanging, safeLine, safeText } from '../../text/format.ts';
import { wrap } from '../../text/width.ts';

/** It is repeated in the page's fixed header, where a long request cannot push it out of view. */
export function requestHeading({ summary }: Approval, { theme }: PageLook): string {
  return theme.warn(theme.bold(`◆ Wants to ${safeLine(summary)}`));
}

/** A line that does not fit beside the lists at 80 columns. */
const LONG_LINE = /^.{36}/m;

export const hasWideRequest = (run: Run): boolean => LONG_LINE.test(pendingApproval(run)?.detail ?? '');

const GRANT_CHARS = 120;

/** What "always" covers. A long command is cut, since the request shows all of it. */
export const grantWords = (always: Grant): string => excerpt(describeGrant(always), GRANT_CHARS);

function detailBlocks({ grant }: Approval, detail: string, { theme, width }: PageLook): Block[] {
  if (grant === 'write') return diffBlocks('ask', detail, { theme, width, margin: theme.warn('▌ ') });
  const draw = (line: string): string[] =>
    wrap(theme.bold(safeText(line)), width - 2).map((row, index) => theme.warn(index === 0 ? '▌ ' : '▌↳') + row);
  return detail.split('\n').map((line, index) => ({ key: `ask/${index}`, lines: () => draw(line) }));
}

/** A longer request states its length, as its start may be out of view. */
const SHORT_REQUEST_LINES = 4;

function draw(approval: Approval, look: PageLook): Block[] {
  const { theme, width, key } = look;
  const { folder, always } = approval;
  const detail = approval.detail.trimEnd();
  const lines = detail.split('\n').length;
  const length = lines > SHORT_REQUEST_LINES && theme.muted(`${lines} lines`);
  const answers = [key('approve', 'approve'), key('deny', 'deny'), key('deny-with-reason', 'deny, say why')];
  const alwaysKey = key('approve-always', '');
  return [
    fixedBlock('ask', ['', ...wrap(requestHeading(approval, look), width)]),
    ...detailBlocks(approval, detail || ' ', look),
    fixedBlock('answers', [
      ...(folder ? wrap(theme.muted(`in ${safeLine(folder)}`), width) : []),
      ...wrap(dotted(theme, ...answers, length), width),
      ...(always && alwaysKey ? hanging(alwaysKey, `always allow ${grantWords(always)}`, width) : []),
    ]),
  ];
}

/** What a run wants to do, whole: a person must be able to read all that they approve. */
export function requestBlocks(approval: Approval, look: PageLook): Block[] {
  return memoFor(approval, [look.width, look.theme, look.keymap], () => draw(approval, look));
}
