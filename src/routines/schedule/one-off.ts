import type { Component, ParsedResult } from 'chrono-node';
import { Cron } from 'croner';
import { localStamp } from '../../base/time.ts';
import { badSchedule } from './bad-schedule.ts';

/** A date with no time of day means this hour. */
const DEFAULT_HOUR = 9;
const MOST_YEARS = 10;
/** No real date is longer, and chrono's time is quadratic in a run of spaces. */
const MOST_CHARS = 400;
const RECURRING = /^(?:every|each)\b/i;
const DATED =
  /^in\b|\b(?:once|today|tonight|tomorrow|next|this|from now|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)|\d-\d\d?-\d|\d\/\d/i;
const NUMERIC_DATE = /(?<![\d/.-])(\d{1,2})[/.-](\d{1,2})(?:[/.-]\d{2,4})?\b/;

/** A cheap test for whether chrono is worth loading. */
export function looksOneOff(text: string): boolean {
  return !RECURRING.test(text.trim()) && DATED.test(text);
}

/** Minutes east of UTC. */
function offsetIn(timeZone: string, instant: Date): number {
  const written = instant.toLocaleString('en', { timeZone, timeZoneName: 'longOffset' });
  const [, sign = '', hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(written) ?? [];
  return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
}

/** Undefined unless chrono reads the whole text as a single time. */
export async function readDate(text: string, now: number, zone?: string): Promise<ParsedResult | undefined> {
  if (text.length > MOST_CHARS) return undefined;
  const { casual } = await import('chrono-node/en');
  const words = text.trim().replace(/^once\s+/i, '');
  const instant = new Date(now * 1000);
  const [found] = casual.parse(words, { instant, timezone: zone && offsetIn(zone, instant) }, { forwardDate: true });
  const leftOver = found && words.replace(found.text, '').trim();
  return found && !found.end && /^(?:on|at)?$/i.test(leftOver ?? '') ? found : undefined;
}

function instantOf({ start }: ParsedResult, text: string, zone?: string): number {
  if (start.isCertain('timezoneOffset')) return start.date().getTime();
  // Chrono applies the zone's offset of today, which daylight saving may change by the day that is meant.
  const hasTime = start.isCertain('hour') || /^(?:once )?in |from now|morning|noon|evening|night/i.test(text);
  const get = (unit: Component): number => start.get(unit) ?? 0;
  const [hour, minute] = hasTime ? [get('hour'), get('minute')] : [DEFAULT_HOUR, 0];
  const wallClock = new Date(Date.UTC(get('year'), get('month') - 1, get('day'), hour, minute))
    .toISOString()
    .slice(0, 19);
  return new Cron(wallClock, { timezone: zone }).getOnce()?.getTime() ?? Number.NaN;
}

/** `3/4` is in March in some countries, and in April in others. */
function hasUnclearMonth({ start }: ParsedResult, text: string): boolean {
  const [, first = '', second = ''] = NUMERIC_DATE.exec(text) ?? [];
  const areMonths = [first, second].every((each) => /^(0?[1-9]|1[0-2])$/.test(each));
  return (
    areMonths && Number(first) !== Number(second) && start.isCertain('month') && /\d\/\d|\d[.-]\d+[.-]\d/.test(text)
  );
}

/** `at 5` may be in the morning or in the afternoon. */
function hasUnclearHour({ start }: ParsedResult, text: string): boolean {
  if (start.isCertain('meridiem') || /morning|noon|evening|night/i.test(text)) return false;
  return /\bat [1-7](?![\d:.]| ?[ap]\.?m)/i.test(text);
}

/** Epoch seconds for `in 20m`, `tomorrow 9am` or a date. Refuses a time that is past, or has two readings. */
export async function readMoment(text: string, now: number, zone?: string): Promise<number> {
  const found = await readDate(text, now, zone);
  if (!found) throw badSchedule(text, 'it is not one date or time');
  if (hasUnclearMonth(found, text)) {
    throw badSchedule(text, 'either number could be the month; write the date like 2027-03-01');
  }
  if (hasUnclearHour(found, text)) throw badSchedule(text, 'it needs am, pm or minutes');
  const at = Math.round(instantOf(found, text, zone) / 1000);
  if (!(at < now + MOST_YEARS * 366 * 86_400)) throw badSchedule(text, `it is over ${MOST_YEARS} years away`);
  if (at <= now) throw badSchedule(text, `${localStamp(at, ' ')} has passed`);
  return at;
}
