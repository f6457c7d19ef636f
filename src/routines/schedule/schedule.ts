import { badSchedule } from './bad-schedule.ts';
import { onDays, readCalendar } from './calendar.ts';
import { looksOneOff, readMoment } from './one-off.ts';
import { compile, type Schedule } from './slots.ts';
import { onceAt, oneOffTime } from './stored-once.ts';

const MAX_LENGTH = 400;
const MAX_INTERVAL_DAYS = 3660;
const UNIT_SECONDS = { m: 60, h: 3600, d: 86_400 };
const HOURLY: Schedule = { kind: 'cron', text: 'hourly', lines: ['0 * * * *'] };
const DAILY: Schedule = { kind: 'cron', text: 'daily', lines: ['0 0 * * *'] };
const CRON_LINE = /^(?:@[a-z]+$|[\d*,/-]+ [\d*,/-]+ [\d*?l])/;

/** Parses a stored schedule, or a recurring one as a person types it. */
export function parseSchedule(text: string): Schedule {
  if (text.length > MAX_LENGTH) throw badSchedule(text, `it is over ${MAX_LENGTH} characters`);
  const typed = text.trim().replace(/\s+/g, ' ').toLowerCase();
  const at = oneOffTime(typed.toUpperCase());
  if (at) return onceAt(at);
  if (/^(?:@?hourly|(?:every|each) hour)$/.test(typed)) return HOURLY;
  if (/^(?:@?daily|(?:every|each) ?day)$/.test(typed)) return DAILY;
  const line = typed
    .replace(/^(?:weekly|monthly|yearly|annually)$/, '@$&')
    .replace(/^(?:every|each) (month|year)$/, '@$1ly');
  return readInterval(typed) ?? readCron(line) ?? readCalendar(typed);
}

/** Like `parseSchedule`, but also takes a one-off time such as `in 20m`. */
export async function readSchedule(text: string, now: number, zone?: string): Promise<Schedule> {
  const isOneOff = text.length <= MAX_LENGTH && looksOneOff(text) && !CRON_LINE.test(text.trim().toLowerCase());
  return isOneOff ? onceAt(await readMoment(text, now, zone)) : parseSchedule(text);
}

function readInterval(typed: string): Schedule | undefined {
  const match = /^(?:every|each) ?(\d+)? ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|s|secs?|seconds?)$/.exec(
    typed,
  );
  if (!match) return undefined;
  const letter = match[2]?.charAt(0);
  const count = Number(match[1] ?? 1) * (letter === 'w' ? 7 : 1);
  if (letter === 's') throw badSchedule(typed, 'intervals are counted in minutes, hours or days');
  if (count === 0) throw badSchedule(typed, 'the shortest interval is one minute');
  const unit = letter === 'm' || letter === 'h' ? letter : 'd';
  const seconds = count * UNIT_SECONDS[unit];
  if (seconds > MAX_INTERVAL_DAYS * UNIT_SECONDS.d)
    throw badSchedule(typed, `the longest interval is ${MAX_INTERVAL_DAYS} days`);
  return { kind: 'interval', text: `every ${count}${unit}`, seconds };
}

function readCron(typed: string): Schedule | undefined {
  if (!CRON_LINE.test(typed)) return undefined;
  if (!typed.startsWith('@') && typed.split(' ').length !== 5) {
    throw badSchedule(typed, 'a cron line has five fields: minute, hour, day, month and weekday');
  }
  let first: Date | null;
  try {
    // In local time: naming a zone, even UTC, loads Intl's tables.
    first = compile(typed).nextRun(new Date(0));
  } catch (error) {
    throw badSchedule(typed, (error as Error).message.replace(/^CronPattern: /, ''));
  }
  if (!first) throw badSchedule(typed, 'that date never comes');
  if (typed === '0 * * * *') return HOURLY;
  const daily = /^(\d+) (\d+) \* \* \*$/.exec(typed);
  return daily
    ? onDays([], [{ hour: Number(daily[2]), minute: Number(daily[1]) }])
    : { kind: 'cron', text: typed, lines: [typed] };
}
