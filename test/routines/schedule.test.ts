import { expect, test } from 'vitest';
import { parseSchedule, readSchedule } from '../../src/routines/schedule/schedule.ts';
import { dueSlots, MAX_COUNTED_SLOTS, nextRun } from '../../src/routines/schedule/slots.ts';
import { splitSchedule } from '../../src/routines/schedule/split-schedule.ts';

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
  ['Every morning at 9am', '09:00', '01-02T09:00'],
  ['every evening at 7', '19:00', '01-02T19:00'],
  ['weekday mornings at 6:30', 'weekdays 06:30', '01-04T06:30'],
  ['at 3 in the afternoon', '15:00', '01-02T15:00'],
  ['nightly at 2', '02:00', '01-03T02:00'],
  ['9am and 5pm', '09:00,17:00', '01-02T09:00'],
  ['weekdays at 5:30pm, noon and at 4am', 'weekdays 04:00,12:00,17:30', '01-04T04:00'],
  ['weekly', '@weekly', '01-03T00:00'],
  ['weekly on Friday at 4pm', 'fri 16:00', '01-08T16:00'],
  ['every month', '@monthly', '02-01T00:00'],
  ['monthly on the 15th at 9am', '0 9 15 * *', '01-15T09:00'],
  ['0 9 */2 * 1', '0 9 */2 * 1', '01-11T09:00'],
  ['0 9 4 * */2', '0 9 4 * */2', '02-04T09:00'],
  ['0 9 15 * 1', '0 9 15 * 1', '01-04T09:00'],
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
  'every 10 weekdays',
  'every 12 mondays',
  '10 weekends',
  '9am to 5pm',
  '8 and 10pm',
  'mon 9am and fri 5pm',
  'every morning',
  'every morning at 9pm',
  'every morning and evening at 8',
  'friday night at 2',
  'weekly at 9am',
  'every other monday 9am',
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

test.each([
  ['in 20m', 'UTC', '2027-01-02T05:30'],
  ['In 2 hours', 'Asia/Tokyo', '2027-01-02T07:10'],
  ['in 1h 30m', 'UTC', '2027-01-02T06:40'],
  ['in 3 days', 'Asia/Tokyo', '2027-01-05T05:10'],
  ['tomorrow 9am', 'UTC', '2027-01-03T09:00'],
  ['tomorrow 9am', 'America/Los_Angeles', '2027-01-02T17:00'],
  ['tomorrow', 'Asia/Kolkata', '2027-01-03T03:30'],
  ['tonight at 8', 'UTC', '2027-01-02T20:00'],
  ['once 5pm', 'UTC', '2027-01-02T17:00'],
  ['next monday at noon', 'UTC', '2027-01-04T12:00'],
  ['2027-03-01', 'UTC', '2027-03-01T09:00'],
  ['2027-07-01 14:30', NEW_YORK, '2027-07-01T18:30'],
  ['2027-07-01T14:30+02:00', NEW_YORK, '2027-07-01T12:30'],
  ['on March 5 at 3pm', 'UTC', '2027-03-05T15:00'],
  ['25/12/2027 8am', 'UTC', '2027-12-25T08:00'],
])('%j in %s is once, at %s UTC', async (typed, zone, expected) => {
  const schedule = await readSchedule(typed, SATURDAY, zone);
  expect(schedule).toEqual({ kind: 'once', text: `once ${expected}:00Z`, at: at(`${expected}Z`) });
  expect(parseSchedule(schedule.text)).toEqual(schedule);
  expect(await readSchedule(schedule.text, SATURDAY, zone)).toEqual(schedule);
  expect(dueSlots(schedule, 0, 2 ** 32, 0).count).toBe(1);
});

test.each([
  ['2020-01-01 9am', 'has passed'],
  ['today 1am', 'has passed'],
  ['03/04/2027', 'could be the month'],
  ['tomorrow at 5', 'am, pm'],
  ['tomorrow 9am to 5pm', 'not one date'],
  ['tomorrow or so', 'not one date'],
  ['2027-02-30', 'not one date'],
  ['in 999 years', 'years away'],
])('the one-off %j is refused', async (typed, reason) => {
  await expect(readSchedule(typed, SATURDAY, 'UTC')).rejects.toThrow(reason);
});

test.each([
  ['daily', '3 good things'],
  ['9:30 pm', 'wind down'],
  ['9am', 'daily summary'],
  ['every 2 hours', 'drink water'],
  ['every day at noon', 'eat'],
  ['weekdays 8am', 'monday plan'],
  ['banana', 'x'],
  ['9am and 5pm', 'stretch'],
  ['9am', 'monday meeting notes'],
  ['daily 9am', 'morning briefing'],
  ['daily at 8 in the evening', 'stretch'],
  ['weekly on monday at 9am', 'plan'],
  ['weekly', 'plan the week'],
  ['in 20 minutes', 'call Ann'],
  ['tomorrow 9am', 'call Ann at 5pm'],
  ['9am tomorrow', 'call Ann'],
  ['tomorrow', 'call Ann'],
])('unquoted, %j ends before %j', async (schedule, task) => {
  expect(await splitSchedule(`${schedule} ${task}`.split(' '), SATURDAY)).toEqual({ schedule, task });
});
