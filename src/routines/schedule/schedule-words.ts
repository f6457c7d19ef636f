export interface TimeOfDay {
  hour: number;
  minute: number;
}

/** Days are numbered by their place here. */
const DAY_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const DAY_GROUPS = new Map([
  ['weekday', [0, 1, 2, 3, 4]],
  ['weekend', [5, 6]],
]);
const FILLER = /^(?:|every|each|on|and|days?|daily|everyday)$/;

export function readTime(text: string): TimeOfDay | undefined {
  if (/(?:noon|midday)$/.test(text)) return { hour: 12, minute: 0 };
  if (text.endsWith('midnight')) return { hour: 0, minute: 0 };
  const match = /^(\d{1,2})(?:[:.]([0-5]\d))? ?(?:([ap])\.?m\.?)?$/.exec(text);
  if (!match) return undefined;
  const hour = Number(match[1]);
  const minute = Number(match[2] ?? 0);
  if (!match[3]) return hour < 24 ? { hour, minute } : undefined;
  return hour >= 1 && hour <= 12 ? { hour: (hour % 12) + (match[3] === 'p' ? 12 : 0), minute } : undefined;
}

/** The days named, in order and empty for "every day"; undefined if any word is something else. */
export function readDays(text: string): number[] | undefined {
  const days = new Set<number>();
  for (const word of text.replace(/ (?:-|to|through) /g, '-').split(/[ ,&/]/)) {
    if (FILLER.test(word)) continue;
    const named = DAY_GROUPS.get(word.replace(/s$/, '')) ?? readDayRange(word);
    if (!named) return undefined;
    for (const day of named) days.add(day);
  }
  return [...days].sort();
}

export function writeDays(days: number[]): string {
  for (const [name, group] of DAY_GROUPS) if (group.join() === days.join()) return `${name}s`;
  return days.map((day) => DAY_NAMES[day]?.slice(0, 3)).join();
}

function readDayRange(word: string): number[] | undefined {
  const [first = -1, last = first, extra] = word.split('-').map(readDay);
  if (first < 0 || last < 0 || extra !== undefined) return undefined;
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => (first + step) % 7);
}

function readDay(word: string): number {
  const stem = word.replace(/s$/, '');
  return stem.length < 3 ? -1 : DAY_NAMES.findIndex((name) => name.startsWith(stem));
}
