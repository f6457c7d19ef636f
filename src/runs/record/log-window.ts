import type { Context } from '../../base/context.ts';
import { lineStartFrom, logSize } from '../../base/files/event-log.ts';
import type { LoggedEvent } from './run-events.ts';
import { readRunLogSlice } from './run-log.ts';
import { logPath } from './run-store.ts';

const SEGMENT_BYTES = 256 * 1024;
const MOST_SEGMENTS = 4;

/** A stretch of a run's log, between two byte offsets. */
export interface LogSegment<Event> {
  start: number;
  end: number;
  events: Event[];
}

/** A sliding window over a run's log, so that a log of any size costs the same to show. */
export class LogWindow {
  segments: LogSegment<LoggedEvent>[] = [];
  atEnd = true;
  readonly #path: string;

  constructor(
    context: Context,
    readonly runId: string,
  ) {
    this.#path = logPath(context, runId);
    this.toEnd();
  }

  get atStart(): boolean {
    return (this.segments[0]?.start ?? 0) === 0;
  }

  get #end(): number {
    return this.segments.at(-1)?.end ?? 0;
  }

  toEnd(): void {
    const size = logSize(this.#path);
    this.segments = [this.#segmentBefore(size)];
    this.atEnd = true;
  }

  toStart(): void {
    this.segments = [];
    this.atEnd = false;
    this.later();
  }

  earlier(): void {
    if (this.atStart) return;
    this.segments.unshift(this.#segmentBefore(this.segments[0]?.start ?? 0));
    if (this.segments.splice(MOST_SEGMENTS).length > 0) this.atEnd = false;
  }

  later(): void {
    const start = this.#end;
    const { entries: events, end } = readRunLogSlice(this.#path, start, SEGMENT_BYTES);
    const last = this.segments.at(-1);
    if (end > start && last && last.end - last.start < SEGMENT_BYTES)
      Object.assign(last, { end, events: last.events.concat(events) });
    else if (end > start) this.segments = [...this.segments, { start, end, events }].slice(-MOST_SEGMENTS);
    this.atEnd = end === start || end >= logSize(this.#path);
  }

  /** Reads what has been appended. A reader who has scrolled back, and so is not `following`, keeps their place. */
  catchUp(following: boolean): void {
    const unread = logSize(this.#path) - this.#end;
    if (unread === 0) return;
    if (unread < 0 || (following && unread > SEGMENT_BYTES)) this.toEnd();
    else if (following || (this.atEnd && this.segments.length < MOST_SEGMENTS)) this.later();
    else this.atEnd = false;
  }

  #segmentBefore(limit: number): LogSegment<LoggedEvent> {
    // One line may be longer than a segment.
    for (let bytes = SEGMENT_BYTES; ; bytes *= 2) {
      const start = lineStartFrom(this.#path, limit - bytes);
      const { entries: events, end } = readRunLogSlice(this.#path, start, Math.max(1, limit - start));
      if (start === 0 || (start < limit && end > start)) return { start, end, events };
    }
  }
}
