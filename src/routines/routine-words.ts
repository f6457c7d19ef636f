import { parseSchedule } from './schedule.ts';

const LONGEST_SCHEDULE = 8;
const ENDS_SCHEDULE = /^(?:\d.*|[ap]\.?m\.?|noon|midday|midnight|(?:min(?:ute)?|h(?:ou)?r|day|week)s?|[mhdw])$/i;

function isSchedule(text: string): boolean {
  try {
    return Boolean(parseSchedule(text));
  } catch {
    return false;
  }
}

/** Finds where an unquoted schedule ends, so that `daily 9am stretch` is not "9am stretch" at midnight. */
export function splitSchedule(words: string[]): { schedule: string; task: string } {
  const cut = (count: number): ReturnType<typeof splitSchedule> => ({
    schedule: words.slice(0, count).join(' '),
    task: words.slice(count).join(' '),
  });
  const [first = ''] = words;
  if (first.toLowerCase() !== 'daily' && isSchedule(first) && !/^[ap]\.?m\.?$/i.test(words[1] ?? '')) return cut(1);
  for (let count = Math.min(words.length, LONGEST_SCHEDULE); count > 1; count--) {
    if (ENDS_SCHEDULE.test(words[count - 1] ?? '') && isSchedule(words.slice(0, count).join(' '))) return cut(count);
  }
  return cut(1);
}
