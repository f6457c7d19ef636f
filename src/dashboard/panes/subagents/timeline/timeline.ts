import { trimOutput } from '../../../../base/text.ts';
import { describeGrant } from '../../../../gates/approval.ts';
import type { LogSegment, LogWindow } from '../../../../runs/record/log-window.ts';
import type { LoggedEvent } from '../../../../runs/record/run-events.ts';
import { memoFor } from '../../../memo.ts';
import type { PageLook } from '../../../pages/page.ts';
import { type Block, fixedBlock } from '../../../pages/viewport.ts';
import { clockTime, hanging, safeLine, safeText } from '../../../text/format.ts';
import { proseBlocks } from '../../../text/prose.ts';
import { digestOf, type EventOf, eventKey, type Step } from './digest.ts';
import { closedStepLines, openStepBlocks } from './step.ts';

function planLines({ steps }: EventOf<'plan'>, { theme, width }: PageLook): string[] {
  const marks = { pending: theme.muted('○ '), in_progress: theme.accent('› '), completed: theme.good('✓ ') };
  return [
    theme.bold('Plan'),
    ...steps.flatMap(({ text, status }) => hanging(`  ${marks[status]}`, safeLine(text), width)),
  ];
}

function decisionWords({ state, summary, always, reason }: EventOf<'approval'>): string {
  return `${state}: ${summary}${always ? `, and from now on ${describeGrant(always)}` : ''}${reason ? ` (${reason})` : ''}`;
}

/** The lines of an event that is neither output nor a tool. */
function eventLines(event: LoggedEvent, { theme, width, now }: PageLook): string[] {
  switch (event.type) {
    case 'start':
      return event.attempt > 1 ? [theme.muted(`── attempt ${event.attempt} · ${clockTime(event.ts, now)} ──`)] : [];
    case 'message':
      return hanging(theme.accent('you › '), safeText(event.text), width);
    case 'note':
      return event.warns
        ? hanging(theme.warn('! '), theme.warn(safeLine(event.text)), width)
        : hanging(theme.muted('· '), theme.muted(safeLine(event.text)), width);
    case 'approval':
      return event.state === 'asked'
        ? []
        : hanging(theme.warn('◆ '), theme.muted(safeLine(decisionWords(event))), width);
    case 'end':
      return event.outcome ? hanging(theme.bad('✗ '), safeLine(event.error ?? event.outcome), width) : [];
    default:
      return [];
  }
}

function segmentBlocks({ start, events }: LogSegment<LoggedEvent>, log: LogWindow, look: PageLook): Block[] {
  const { steps, plan } = digestOf(log);
  const blocks: Block[] = [];
  let lastWasProse: boolean | undefined;
  const add = (key: string, isProse: boolean, added: Block[]): void => {
    if (added.length === 0) return;
    if (lastWasProse !== undefined && lastWasProse !== isProse) blocks.push(fixedBlock(`${key}/gap`, ['']));
    blocks.push(...added);
    lastWasProse = isProse;
  };
  for (let index = 0; index < events.length; index++) {
    const event = events[index] as LoggedEvent;
    const key = eventKey(start, index);
    if (event.type === 'text' || event.type === 'stderr') {
      let text = event.text;
      while (events[index + 1]?.type === event.type) text += (events[++index] as EventOf<'text'>).text;
      const style = event.type === 'text' && events[index + 1]?.type !== 'retract' ? 'markdown' : 'muted';
      add(key, true, proseBlocks(key, trimOutput(text), style, look.width, look.theme));
    } else if (steps.has(key)) {
      // It is looked up when drawn, as its output and result may come in a later segment.
      add(key, false, [{ key, lines: () => closedStepLines(digestOf(log).steps.get(key) as Step, look) }]);
    } else {
      // Each plan replaces the one before.
      const lines = event === plan ? planLines(plan, look) : eventLines(event, look);
      add(key, false, lines.length > 0 ? [fixedBlock(key, lines)] : []);
    }
  }
  return blocks;
}

/** `opened` is the key of the step that shows all of its output. */
export function timelineBlocks(log: LogWindow, opened: string | undefined, look: PageLook): Block[] {
  const { steps, plan } = digestOf(log);
  const blocks = log.segments.flatMap((segment) =>
    memoFor(segment, [segment.end, log.segments[0], plan, look.width, look.theme], () =>
      segmentBlocks(segment, log, look),
    ),
  );
  const step = opened === undefined ? undefined : steps.get(opened);
  return step ? blocks.flatMap((block) => (block.key === opened ? openStepBlocks(opened, step, look) : block)) : blocks;
}
