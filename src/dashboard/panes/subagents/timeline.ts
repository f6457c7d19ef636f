import { plural, trimOutput } from '../../../base/text.ts';
import type { LogWindow } from '../../../runs/log-window.ts';
import type { LoggedEvent } from '../../../runs/run-events.ts';
import type { PageLook } from '../../pages/page.ts';
import { type Block, fixedBlock } from '../../pages/viewport.ts';
import { rememberFor } from '../../remember.ts';
import { clockTime, hanging, safeLine, safeText, spread } from '../../text/format.ts';
import { proseBlocks } from '../../text/prose.ts';
import type { Paint, Theme } from '../../text/theme.ts';
import { wrap } from '../../text/width.ts';

type EventOf<Type> = Extract<LoggedEvent, { type: Type }>;

function diffPaint(line: string, theme: Theme): Paint {
  if (/^(\+\+\+|---|@@|===|Index:)/.test(line)) return theme.muted;
  return line.startsWith('+') ? theme.good : line.startsWith('-') ? theme.bad : String;
}

/** What a run wants to do, whole: a person must be able to read all that they approve. */
export function requestBlocks(
  key: string,
  request: { grant: string; detail: string },
  { theme, width }: PageLook,
): Block[] {
  const lines = request.detail.trimEnd().split('\n');
  const draw = (line: string): string[] => {
    const paint = request.grant === 'write' ? diffPaint(line, theme) : theme.bold;
    return wrap(paint(safeText(line)), width - 2).map((row, index) => theme.warn(index === 0 ? '▌ ' : '▌↳') + row);
  };
  return lines.map((line, index) => ({ key: `${key}/${index}`, lines: () => draw(line) }));
}

function toolLine(
  call: EventOf<'tool_call'>,
  result: EventOf<'tool_result'> | undefined,
  { theme, width }: PageLook,
): string {
  const glyph = result ? (result.ok ? theme.good('✓') : theme.bad('✗')) : theme.accent('◌');
  return spread(`${glyph} ${safeLine(call.summary)}`, result ? theme.muted(safeLine(result.summary)) : '', width);
}

/** The lines of an event that is neither output nor a tool. */
function stepLines(event: LoggedEvent, { theme, width, now }: PageLook): string[] {
  switch (event.type) {
    case 'start':
      return event.attempt > 1 ? [theme.muted(`── attempt ${event.attempt} · ${clockTime(event.ts, now)} ──`)] : [];
    case 'message':
      return hanging(theme.accent('you › '), safeText(event.text), width);
    case 'note':
      return hanging(theme.muted('· '), theme.muted(safeLine(event.text)), width);
    case 'plan':
      return event.steps.flatMap(({ text, status }) => {
        const marks = { pending: theme.muted('· '), in_progress: theme.accent('› '), completed: theme.good('✓ ') };
        return hanging(marks[status], safeLine(text), width);
      });
    case 'approval':
      return event.state === 'asked'
        ? []
        : hanging(theme.warn('◆ '), theme.muted(`${event.state}: ${safeLine(event.summary)}`), width);
    case 'end':
      return event.outcome ? hanging(theme.bad('✗ '), safeLine(event.error ?? event.outcome), width) : [];
    default:
      return [];
  }
}

function segmentBlocks(name: number, events: LoggedEvent[], look: PageLook): Block[] {
  const results = new Map<string, EventOf<'tool_result'>>();
  // From the end, so that each call finds the nearest result after it: ids can repeat between attempts.
  const resultAt = events.map(() => undefined as EventOf<'tool_result'> | undefined);
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index];
    if (event?.type === 'tool_result') results.set(event.id, event);
    if (event?.type !== 'tool_call') continue;
    resultAt[index] = results.get(event.id);
    results.delete(event.id);
  }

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
    const key = `${name}:${index}`;
    if (event.type === 'text' || event.type === 'stderr') {
      let text = event.text;
      while (events[index + 1]?.type === event.type) text += (events[++index] as EventOf<'text'>).text;
      add(
        key,
        true,
        proseBlocks(
          key,
          trimOutput(text),
          event.type === 'text' && events[index + 1]?.type !== 'retract' ? 'markdown' : 'muted',
          look.width,
          look.theme,
        ),
      );
    } else if (event.type === 'tool_call') {
      const result = resultAt[index];
      add(key, false, [{ key, lines: () => [toolLine(event, result, look)] }]);
    } else {
      const lines = stepLines(event, look);
      add(key, false, lines.length > 0 ? [fixedBlock(key, lines)] : []);
    }
  }
  return blocks;
}

export function timelineBlocks({ segments }: LogWindow, look: PageLook): Block[] {
  return segments.flatMap((segment) =>
    rememberFor(segment, [segment.end, look.width, look.theme], () =>
      segmentBlocks(segment.start, segment.events, look),
    ),
  );
}

/** The tokens of the attempt that is under way, as far as the log in memory shows. */
export function tokensSoFar({ segments }: LogWindow): number {
  let tokens = 0;
  for (const { events } of segments) {
    for (const event of events) {
      if (event.type === 'start') tokens = 0;
      if (event.type === 'usage') tokens += event.input + event.output;
    }
  }
  return tokens;
}

export function requestLength(request: { detail: string }): string {
  return plural(request.detail.trimEnd().split('\n').length, 'line');
}
