import { orUndefined } from '../../base/refusal.ts';
import { looksOneOff, readDate } from './one-off.ts';
import { parseSchedule } from './schedule.ts';

const MOST_SCHEDULE_WORDS = 10;
/** The words that a schedule may end with. In `9am monday meeting notes`, `monday` may belong to the task. */
const ENDS_SCHEDULE =
  /(?:^| )(?:\d\S*|[ap]\.?m\.?|noon|midday|midnight|(?:min(?:ute)?|h(?:ou)?r|day|week)s?|[mhdw]|the (?:morning|afternoon|evening)|at night)$/i;
/** A first word that is a schedule by itself, but is only the start of one, as in `9 am` or `9am and 5pm`. */
const GOES_ON = /^(?:(?:daily|weekly|monthly) |\S+ (?:[ap]\.?m\.?|and|&|in the|at night)(?: |$))/i;

const isSchedule = (text: string): boolean => orUndefined(() => parseSchedule(text)) !== undefined;

/** Finds where an unquoted schedule ends, so that `daily 9am stretch` is not "9am stretch" at midnight. */
export async function splitSchedule(words: string[], now: number): Promise<{ schedule: string; task: string }> {
  const start = (count: number): string => words.slice(0, count).join(' ');
  const cut = (count: number): { schedule: string; task: string } => ({
    schedule: start(count),
    task: words.slice(count).join(' '),
  });
  const isQuoted = start(1).includes(' ');
  const isFollowedByDay = /^(?:today|tonight|tomorrow)$/i.test(words[1] ?? '');
  const firstIsWhole = isQuoted
    ? isSchedule(start(1)) || looksOneOff(start(1))
    : isSchedule(start(1)) && !GOES_ON.test(start(3)) && !isFollowedByDay;
  if (firstIsWhole) return cut(1);
  for (let count = Math.min(words.length, MOST_SCHEDULE_WORDS); count > 1; count--) {
    const text = start(count);
    const fits = isSchedule(text) ? ENDS_SCHEDULE.test(text) : looksOneOff(text) && (await readDate(text, now));
    if (fits) return cut(count);
  }
  return cut(1);
}
