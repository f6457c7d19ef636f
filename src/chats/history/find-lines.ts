import { type Amendment, entryOf, type History, isTurn } from './entries.ts';
import { chunksForwards } from './history-file.ts';

/** How every line that is not a turn starts. Buffer.indexOf finds it ten times faster than the full `{"event"`. */
export const EVENT_LINE = '{"ev';

export interface Line {
  /** Its offset in the history, in bytes. */
  at: number;
  text: string;
}

/** The lines from an offset on that start with `start`. Only those are decoded, which makes a long history quick. */
export function* linesStarting(history: History, from: number, start: string): Generator<Line> {
  let offset = from;
  for (const bytes of chunksForwards(history, from)) {
    for (let at = bytes.indexOf(start); at >= 0; at = bytes.indexOf(start, at + 1)) {
      if (at > 0 && bytes[at - 1] !== 0x0a) continue;
      yield { at: offset + at, text: bytes.toString('utf8', at, bytes.indexOf(0x0a, at)) };
    }
    offset += bytes.length;
  }
}

/** How turns have changed since their lines were written, by their ids. */
export function amendmentsIn(history: History): Map<string, Amendment> {
  const amended = new Map<string, Amendment>();
  for (const { text } of linesStarting(history, 0, EVENT_LINE)) {
    const entry = entryOf(text);
    if (entry && !isTurn(entry) && entry.event === 'amend')
      amended.set(entry.of, { ...amended.get(entry.of), ...entry.set });
  }
  return amended;
}
