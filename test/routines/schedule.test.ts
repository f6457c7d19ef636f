import { expect, test } from 'vitest';
import { dueSlots, MAX_COUNTED_SLOTS, nextRun, parseSchedule } from '../../src/routines/schedule.ts';

const at = (iso) => Date.parse(iso) / 1000;
const NEW_YORK = 'America/New_York';
const SATURDAY = at('2027-01-02T05:10Z');

test.each([
  ['9am', '09:00', '01-02T09:00'],
  ['9:30PM', '21:30', '01-02T21:30'],
  ['7:05', '07:05', '01-02T07:05'],
  ['12am', '00:00', '01-03T00:00'],
  ['noon', '12:00', '01-02T12:00'],
  ['midnight', '00:00', '01-03T00:00'],
  [' Daily ', 'daily', '01-03T00:00'],
  ['hourly', 'hourly', '01-02T06:00'],
  ['every minute', 'every 1m', '01-02T05:11'],
  ['every 15m', 'every 15m', '01-02T05:25'],
  ['every 90 minutes', 'every 90m', '01-02T06:40'],
  ['every 2 hours', 'every 2h', '01-02T07:10'],
  ['every 3d', 'every 3d', '01-05T05:10'],
  ['every 2 weeks', 'every 14d', '01-16T05:10'],
  ['daily 9am', '09:00', '01-02T09:00'],
  ['every day at 9:30 pm', '21:30', '01-02T21:30'],
  ['weekdays 08:00', 'weekdays 08:00', '01-04T08:00'],
  ['8 a.m. Monday to Friday', 'weekdays 08:00', '01-04T08:00'],
  ['weekends 10am', 'weekends 10:00', '01-02T10:00'],
  ['mon,wed 7pm', 'mon,wed 19:00', '01-04T19:00'],
  ['Sundays and Thurs at noon', 'thu,sun 12:00', '01-03T12:00'],
  ['every monday at 9', 'mon 09:00', '01-04T09:00'],
  ['0 9 * * *', '09:00', '01-02T09:00'],
  ['0 * * * *', 'hourly', '01-02T06:00'],
  ['*/20  9-17 * * MON-FRI', '*/20 9-17 * * mon-fri', '01-04T09:00'],
  ['@monthly', '@monthly', '02-01T00:00'],
])('%j is stored as %j and next runs at %s', (typed, text, next) => {
  const schedule = parseSchedule(typed);
  expect(schedule.text).toBe(text);
  expect(parseSchedule(text)).toEqual(schedule);
  expect(nextRun(schedule, SATURDAY, SATURDAY, 'UTC')).toBe(at(`2027-${next}Z`));
});

test.each([
  '',
  'banana',
  '25:99',
  '7',
  '9',
  '13pm',
  'every 0m',
  'every 30s',
  'every 15',
  'every 99999999d',
  'monday',
  'monday at 5',
  '9am 5pm',
  'every 2 days at 9am',
  '0 0 30 2 *',
  '61 * * * *',
  '* * * *',
  '* * * * * *',
  '@reboot',
  'x'.repeat(500),
])('refuses %j with examples', (typed) => {
  expect(() => parseSchedule(typed)).toThrow(
    expect.objectContaining({ code: 'invalid', hint: expect.stringContaining('every 15m') }),
  );
});

test.each([
  ['01:30', '2027-11-07T04:00Z', ['2027-11-07T05:30Z']],
  ['30 1,13 * * *', '2027-11-07T04:00Z', ['2027-11-07T05:30Z']],
  ['02:30', '2027-03-14T05:00Z', ['2027-03-14T07:00Z']],
])('%s runs once in the New York night from %s, when the clocks change', (typed, from, expected) => {
  const schedule = parseSchedule(typed);
  const runs = [];
  for (let now = at(from); now < at(from) + 6 * 3600; now += 300) {
    const { latest } = dueSlots(schedule, now, now + 300, 0, NEW_YORK);
    if (latest) runs.push(latest);
  }
  expect(runs).toEqual(expected.map(at));
  expect(dueSlots(schedule, at(from), at(from) + 6 * 3600, 0, NEW_YORK).count).toBe(1);
});

test('counts the slots missed in a sleep, with the end but without the start', () => {
  const due = dueSlots(parseSchedule('hourly'), at('2027-01-02T01:00Z'), at('2027-01-02T06:00Z'), 0, 'UTC');
  expect(due).toEqual({ count: 5, latest: at('2027-01-02T06:00Z') });
});

test('intervals count from creation and never fall on or before it', () => {
  const schedule = parseSchedule('every 15m');
  expect(nextRun(schedule, 0, 1000.7)).toBe(1900);
  expect(nextRun(schedule, 1900, 1000.7)).toBe(2800);
  expect(dueSlots(schedule, 0, 1899, 1000.7)).toEqual({ count: 0, latest: undefined });
  expect(dueSlots(schedule, 5000, 2000, 1000.7)).toEqual({ count: 0, latest: undefined });
});

test('finds the latest slot after a year asleep', () => {
  const latest = SATURDAY + 365 * 86_400;
  const due = (typed) => dueSlots(parseSchedule(typed), SATURDAY, latest + 59.5, SATURDAY, NEW_YORK);
  expect(due('every 1m')).toEqual({ count: 525_600, latest });
  expect(due('* * * * *')).toEqual({ count: MAX_COUNTED_SLOTS, latest });
});
