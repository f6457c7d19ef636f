import { Cron } from 'croner';
import type { Calendar } from './calendar.ts';

/** `text` is the form to store: Python Arka's own where it has one, and always one that parses back to itself. */
export type Schedule =
  Calendar | { kind: 'interval'; text: string; seconds: number } | { kind: 'once'; text: string; at: number };

export interface DueSlots {
  count: number;
  /** Epoch seconds; undefined when nothing is due. */
  latest: number | undefined;
}

/** Cron slots are counted one by one, so the count stops here. */
export const MAX_COUNTED_SLOTS = 1000;

const NEVER = Number.POSITIVE_INFINITY;

type NextSlot = (after: number) => number;

/**
 * As in Vixie cron: a line with no wildcard in its minute or hour runs once across a daylight-saving change, and
 * either day field is enough unless one of them starts with `*`.
 */
export function compile(line: string, timezone?: string): Cron {
  const [, , day, , weekday] = line.split(' ');
  const domAndDow = [day, weekday].some((field) => field?.startsWith('*'));
  return new Cron(line, { timezone, domAndDow, mode: '5-part', fixedTimeRule: 'no-wildcard', sloppyRanges: true });
}

function slotsOf(lines: string[], timeZone?: string): NextSlot {
  const crons = lines.map((line) => compile(line, timeZone));
  return (after) =>
    Math.min(...crons.map((cron) => cron.nextRun(new Date(Math.floor(after) * 1000))?.getTime() ?? NEVER)) / 1000;
}

function intervalsBy(time: number, anchor: number, seconds: number): number {
  return Math.max(0, Math.floor((time - Math.floor(anchor)) / seconds));
}

/** The first slot later than `after`, or Infinity. Intervals count from `anchor`. All times are epoch seconds. */
export function nextRun(schedule: Schedule, after: number, anchor: number, timeZone?: string): number {
  if (schedule.kind === 'once') return schedule.at > after ? schedule.at : NEVER;
  if (schedule.kind === 'cron') return slotsOf(schedule.lines, timeZone)(after);
  return Math.floor(anchor) + (intervalsBy(after, anchor, schedule.seconds) + 1) * schedule.seconds;
}

/** The slots later than `after` and no later than `until`. */
export function dueSlots(
  schedule: Schedule,
  after: number,
  until: number,
  anchor: number,
  timeZone?: string,
): DueSlots {
  if (schedule.kind === 'interval') {
    const last = intervalsBy(until, anchor, schedule.seconds);
    const count = Math.max(0, last - intervalsBy(after, anchor, schedule.seconds));
    return { count, latest: count > 0 ? Math.floor(anchor) + last * schedule.seconds : undefined };
  }
  const next: NextSlot =
    schedule.kind === 'cron' ? slotsOf(schedule.lines, timeZone) : (time): number => nextRun(schedule, time, anchor);
  const due: DueSlots = { count: 0, latest: undefined };
  for (let slot = next(after); slot <= until; slot = next(slot)) {
    if (due.count === MAX_COUNTED_SLOTS) return { count: due.count, latest: lastSlot(next, slot, until) };
    due.count++;
    due.latest = slot;
  }
  return due;
}

/** Bisects with `next`, so that both directions agree around a daylight-saving change. */
function lastSlot(next: NextSlot, known: number, until: number): number {
  let latest = known;
  let limit = until;
  while (limit - latest >= 1) {
    const middle = Math.floor((latest + limit) / 2);
    const slot = next(middle);
    if (slot <= until) latest = slot;
    else limit = middle;
  }
  return latest;
}
