import { badSchedule } from './bad-schedule.ts';
import { readDays, readTime, type TimeOfDay, writeDays } from './schedule-words.ts';

/** `text` is the form to store. Times of day that differ in their minutes need a cron line each. */
export interface Calendar {
  kind: 'cron';
  text: string;
  lines: string[];
}

const MOST_TIMES = 24;
const CLOCK = String.raw`(?:\b(?:12 )?(?:noon|midday|midnight)\b|\d[\d:.]*(?: ?[ap]\.?m\b\.?)?)`;
const CLOCKS = new RegExp(String.raw`(?:\bat )?${CLOCK}(?:(?:,? and | ?[,&] ?)(?:at )?${CLOCK})*`);
const DAY_PART = /\b(?:in the |at )?(morning|afternoon|evening|night)(?:s|ly)?\b/;
const MONTHLY = /^(?:monthly|(?:every|each) month) on the (\d{1,2})(?:st|nd|rd|th) (.+)$/;
/** The first hour of each part of the day, and how many it has. */
const PART_HOURS: Record<string, [number, number]> = {
  morning: [0, 12],
  afternoon: [12, 7],
  evening: [16, 8],
  night: [18, 12],
};

const clockText = ({ hour, minute }: TimeOfDay): string =>
  `${String(hour).padStart(2, '0')}:${String(minute).padStart(2, '0')}`;

/** An empty `days` means every day. */
export function onDays(days: number[], times: TimeOfDay[]): Calendar {
  const clocks = [...new Set(times.map(clockText))].sort();
  const isDaily = days.length % 7 === 0;
  const weekdays = isDaily ? '*' : days.map((day) => (day + 1) % 7).join();
  return {
    kind: 'cron',
    text: isDaily ? clocks.join() : `${writeDays(days)} ${clocks.join()}`,
    lines: clocks.map((clock) => `${Number(clock.slice(3))} ${Number(clock.slice(0, 2))} * * ${weekdays}`),
  };
}

/** `7` in the evening is 19:00. Undefined for a contradiction, such as `9pm` in the morning. */
function inPartOfDay(written: string, time: TimeOfDay, part: string): TimeOfDay | undefined {
  const [first = 0, length = 0] = PART_HOURS[part] ?? [];
  const hours = /[a-z]/.test(written) || time.hour > 12 ? [time.hour] : [time.hour % 12, (time.hour % 12) + 12];
  const hour = hours.find((each) => (each - first + 24) % 24 < length);
  return hour === undefined ? undefined : { ...time, hour };
}

function readTimes(typed: string, list: string, part: string | undefined): TimeOfDay[] {
  const all = list.match(new RegExp(CLOCK, 'g')) ?? [];
  if (all.length > MOST_TIMES) throw badSchedule(typed, `it has more than ${MOST_TIMES} times of day`);
  // As in Python Arka, a bare hour from 8 on is read on the 24-hour clock. An earlier one could as well be pm.
  const unclear = /[ap]\.?m/.test(list) ? /^(?:[1-9]|1[0-2])(?:[:.]\d\d)?$/ : /^[1-7]$/;
  return all.map((written) => {
    if (!part && unclear.test(written)) throw badSchedule(typed, `${written} needs am or pm`);
    const time = readTime(written);
    if (!time) throw badSchedule(typed, `${written} is not a time of day`);
    const placed = part ? inPartOfDay(written, time, part) : time;
    if (!placed) throw badSchedule(typed, `${written} is not in the ${part}`);
    return placed;
  });
}

function readMonthly(typed: string, day: number, rest: string): Calendar {
  const time = readTimes(typed, rest, undefined)[0];
  if (!time || !new RegExp(`^(?:at )?${CLOCK}$`).test(rest)) throw badSchedule(typed, 'it needs one time of day');
  if (day < 1 || day > 31) throw badSchedule(typed, 'that date never comes');
  const line = `${time.minute} ${time.hour} ${day} * *`;
  return { kind: 'cron', text: line, lines: [line] };
}

/** Days and times of day, in either order. */
export function readCalendar(typed: string): Calendar {
  const [, dayOfMonth, afterDay] = MONTHLY.exec(typed) ?? [];
  if (afterDay) return readMonthly(typed, Number(dayOfMonth), afterDay);
  if (/^\d+$/.test(typed)) throw badSchedule(typed, 'it needs am, pm or minutes');
  if (/^(?:every|each) [\d:.]+$/.test(typed)) throw badSchedule(typed, 'it needs a unit: minutes, hours or days');
  // In `every 10 weekdays` the number counts days, and is no hour.
  if (/(?:^|\b(?:every|each) )\d+ (?![ap]\.?m|noon|mid|in the|at night|on |every|each|daily|and )/.test(typed)) {
    throw badSchedule(typed, 'an interval is counted in minutes, hours, days or weeks, and has no time of day');
  }
  const [clocks] = CLOCKS.exec(typed) ?? [];
  const [partWords = '', part] = DAY_PART.exec(typed) ?? [];
  const rest = typed.replace(clocks ?? '', ' ').replace(partWords, ' ');
  const days = readDays(rest.replace(/\bweek(?:ly)?\b/, ' '));
  if (!days || typed === '') throw badSchedule(typed, 'it is not a time, an interval or a cron line');
  if (!clocks) throw badSchedule(typed, 'it needs a time of day');
  if (days.length === 0 && rest.includes('week')) throw badSchedule(typed, 'it needs a day of the week');
  const times = readTimes(typed, clocks, part);
  if (part === 'night' && days.length > 0 && times.some(({ hour }) => hour < 12)) {
    throw badSchedule(typed, 'past midnight, name the day that has begun');
  }
  return onDays(days, times);
}
