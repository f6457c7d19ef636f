import { Cron } from 'croner';
import { Refusal } from '../base/refusal.ts';
import { readDays, readTime, type TimeOfDay, writeDays } from './schedule-words.ts';

/** `text` is the form to store: Python Arka's own where it has one, and always one that parses back to itself. */
export type Schedule =
  { kind: 'interval'; text: string; seconds: number } | { kind: 'cron'; text: string; cron: string };

export interface DueSlots {
  count: number;
  /** Epoch seconds; undefined when nothing is due. */
  latest: number | undefined;
}

/** Cron slots are counted one by one, so the count stops here. */
export const MAX_COUNTED_SLOTS = 1000;

const MAX_LENGTH = 400;
const MAX_INTERVAL_DAYS = 3660;
const UNIT_SECONDS = { m: 60, h: 3600, d: 86_400 };
const HOURLY = { kind: 'cron', text: 'hourly', cron: '0 * * * *' } as const;
const DAILY: Schedule = { kind: 'cron', text: 'daily', cron: '0 0 * * *' };
const EXAMPLES = 'Try "9am", "daily 21:30", "every 15m", "hourly", "weekdays 08:00", "mon,wed 7pm" or "0 9 1 * *".';

export function parseSchedule(text: string): Schedule {
  if (text.length > MAX_LENGTH) throw new Refusal('invalid', `schedule is over ${MAX_LENGTH} characters`, EXAMPLES);
  const typed = text.trim().replace(/\s+/g, ' ').toLowerCase();
  if (/^(?:@?hourly|(?:every|each) hour)$/.test(typed)) return HOURLY;
  if (/^(?:@?daily|(?:every|each) ?day)$/.test(typed)) return DAILY;
  return readInterval(typed) ?? readCron(typed) ?? readCalendar(typed);
}

/** The first slot later than `after`. Intervals count from `anchor`. All times are epoch seconds. */
export function nextRun(schedule: Schedule, after: number, anchor: number, timeZone?: string): number {
  if (schedule.kind === 'cron') return nextSlot(compile(schedule.cron, timeZone), after);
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
  const cron = compile(schedule.cron, timeZone);
  const due: DueSlots = { count: 0, latest: undefined };
  for (let slot = nextSlot(cron, after); slot <= until; slot = nextSlot(cron, slot)) {
    if (due.count === MAX_COUNTED_SLOTS) return { count: due.count, latest: lastSlot(cron, slot, until) };
    due.count++;
    due.latest = slot;
  }
  return due;
}

function intervalsBy(time: number, anchor: number, seconds: number): number {
  return Math.max(0, Math.floor((time - Math.floor(anchor)) / seconds));
}

/** As in Vixie cron, a line with no wildcard in its minute or hour runs once across a daylight-saving change. */
function compile(cron: string, timezone?: string): Cron {
  return new Cron(cron, { timezone, mode: '5-part', fixedTimeRule: 'no-wildcard', sloppyRanges: true });
}

function nextSlot(cron: Cron, after: number): number {
  return (cron.nextRun(new Date(Math.floor(after) * 1000))?.getTime() ?? Number.POSITIVE_INFINITY) / 1000;
}

/** Bisects with `nextSlot`, so that both directions agree around a daylight-saving change. */
function lastSlot(cron: Cron, known: number, until: number): number {
  let latest = known;
  let limit = until;
  while (limit - latest >= 1) {
    const middle = Math.floor((latest + limit) / 2);
    const slot = nextSlot(cron, middle);
    if (slot <= until) latest = slot;
    else limit = middle;
  }
  return latest;
}

function readInterval(typed: string): Schedule | undefined {
  const match = /^(?:every|each) ?(\d+)? ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|s|secs?|seconds?)$/.exec(
    typed,
  );
  if (!match) return undefined;
  const letter = match[2]?.charAt(0);
  const count = Number(match[1] ?? 1) * (letter === 'w' ? 7 : 1);
  if (letter === 's') throw refuse(typed, 'intervals are counted in minutes, hours or days');
  if (count === 0) throw refuse(typed, 'the shortest interval is one minute');
  const unit = letter === 'm' || letter === 'h' ? letter : 'd';
  const seconds = count * UNIT_SECONDS[unit];
  if (seconds > MAX_INTERVAL_DAYS * UNIT_SECONDS.d)
    throw refuse(typed, `the longest interval is ${MAX_INTERVAL_DAYS} days`);
  return { kind: 'interval', text: `every ${count}${unit}`, seconds };
}

function readCron(typed: string): Schedule | undefined {
  if (!/^(?:@[a-z]+$|[\d*,/-]+ [\d*,/-]+ [\d*?l])/.test(typed)) return undefined;
  if (!typed.startsWith('@') && typed.split(' ').length !== 5) {
    throw refuse(typed, 'a cron line has five fields: minute, hour, day, month and weekday');
  }
  let first: Date | null;
  try {
    // In local time: naming a zone, even UTC, loads Intl's tables.
    first = compile(typed).nextRun(new Date(0));
  } catch (error) {
    throw refuse(typed, (error as Error).message.replace(/^CronPattern: /, ''));
  }
  if (!first) throw refuse(typed, 'that date never comes');
  if (typed === HOURLY.cron) return HOURLY;
  const daily = /^(\d+) (\d+) \* \* \*$/.exec(typed);
  return daily
    ? onDays([], { hour: Number(daily[2]), minute: Number(daily[1]) })
    : { kind: 'cron', text: typed, cron: typed };
}

/** Days and a time, in either order. */
function readCalendar(typed: string): Schedule {
  const clock = /(?:\bat )?(?:\b(?:12 )?(?:noon|midday|midnight)\b|\d[\d:.]*(?: ?[ap]\.?m\b\.?)?)/.exec(typed);
  const rest = clock ? typed.replace(clock[0], ' ') : typed;
  const days = readDays(rest);
  if (!days || typed === '') throw refuse(typed, 'it is not a time, an interval or a cron line');
  if (!clock) throw refuse(typed, 'it needs a time of day');
  const written = clock[0].replace('at ', '');
  // Like Python Arka, we take a bare hour from 8 on as it stands. An earlier one could as well mean the evening.
  if (/^\d+$/.test(typed) || /^[1-7]$/.test(written)) throw refuse(typed, 'it needs am, pm or minutes');
  if (/^(?:every|each) [\d:.]+$/.test(typed)) throw refuse(typed, 'it needs a unit: minutes, hours or days');
  const time = readTime(written);
  if (!time) throw refuse(typed, `${written} is not a time of day`);
  return onDays(days, time);
}

function onDays(days: number[], { hour, minute }: TimeOfDay): Schedule {
  const clock = `${String(hour).padStart(2, '0')}:${String(minute).padStart(2, '0')}`;
  if (days.length % 7 === 0) return { kind: 'cron', text: clock, cron: `${minute} ${hour} * * *` };
  return {
    kind: 'cron',
    text: `${writeDays(days)} ${clock}`,
    cron: `${minute} ${hour} * * ${days.map((day) => (day + 1) % 7)}`,
  };
}

function refuse(typed: string, reason: string): Refusal {
  return new Refusal('invalid', `cannot use ${JSON.stringify(typed)} as a schedule: ${reason}`, EXAMPLES);
}
