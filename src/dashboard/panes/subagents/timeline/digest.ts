import type { LogWindow } from '../../../../runs/record/log-window.ts';
import type { LoggedEvent } from '../../../../runs/record/run-events.ts';
import { memoFor } from '../../../memo.ts';

export type EventOf<Type> = Extract<LoggedEvent, { type: Type }>;

/** One call of a tool. */
export interface Step {
  summary: string;
  /** What it has printed while it runs. */
  printed: string;
  result?: EventOf<'tool_result'>;
  /** Its attempt ended before it had a result. */
  cutOff?: boolean;
}

/** A summary of the loaded part of a run's log. */
export interface Digest {
  /** In order, by the key of the event that each begins with. */
  steps: Map<string, Step>;
  /** Of the latest attempt. */
  tokens: number;
  warning?: string;
  context?: EventOf<'context'>;
  plan?: EventOf<'plan'>;
}

export const eventKey = (segmentStart: number, index: number): string => `${segmentStart}:${index}`;

function readThrough({ segments }: LogWindow): Digest {
  const digest: Digest = { steps: new Map(), tokens: 0 };
  // Models reuse call ids, so an id identifies a step only until its result comes.
  const open = new Map<string, Step>();
  const begin = (key: string, id: string, summary = 'a step that began earlier'): Step => {
    const step = { summary, printed: '' };
    digest.steps.set(key, step);
    open.set(id, step);
    return step;
  };
  for (const { start, events } of segments) {
    events.forEach((event, index) => {
      if (event.type === 'tool_call') begin(eventKey(start, index), event.id, event.summary);
      else if (event.type === 'tool_output' || event.type === 'tool_result') {
        const step = open.get(event.id) ?? begin(eventKey(start, index), event.id);
        if (event.type === 'tool_output') step.printed += event.text;
        else {
          step.result = event;
          open.delete(event.id);
        }
      } else if (event.type === 'start' || event.type === 'end') {
        for (const step of open.values()) step.cutOff = true;
        open.clear();
        if (event.type === 'start') Object.assign(digest, { tokens: 0, warning: undefined });
      } else if (event.type === 'usage') digest.tokens += event.input + event.output;
      else if (event.type === 'context') digest.context = event;
      else if (event.type === 'plan') digest.plan = event;
      else if (event.type === 'note' && event.warns) digest.warning ??= event.text;
    });
  }
  return digest;
}

export function digestOf(log: LogWindow): Digest {
  return memoFor(log, [log.segments[0], log.segments.at(-1), log.segments.at(-1)?.end], () => readThrough(log));
}
