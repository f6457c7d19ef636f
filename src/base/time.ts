import { Refusal } from './refusal.ts';

// Times are float epoch seconds everywhere, as in the files that Python Arka shares.

const two = (value: number): string => String(value).padStart(2, '0');

/** Local time with no zone: `2026-07-23T14:05:09`. */
export function localStamp(seconds: number, separator: 'T' | ' ' = 'T'): string {
  const date = new Date(seconds * 1000);
  const day = `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
  return `${day}${separator}${two(date.getHours())}:${two(date.getMinutes())}:${two(date.getSeconds())}`;
}

const UNIT_SECONDS = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 } as const;
const DURATION = /^(\d+(?:\.\d+)?) ?(w(?:eeks?)?|d(?:ays?)?|h(?:ours?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)?$/;

/** `90s`, `10m`, `2 hours`, `7d`. A bare number is taken in `bareUnit`, and refused without one. */
export function parseDuration(text: string, bareUnit?: keyof typeof UNIT_SECONDS): number {
  const match = DURATION.exec(text.trim().toLowerCase());
  const unit = (match?.[2]?.[0] ?? bareUnit) as keyof typeof UNIT_SECONDS | undefined;
  if (!match || !unit) {
    throw new Refusal('usage', `"${text}" is not a length of time`, 'Write it like 90s, 10m, 2h or 7d.');
  }
  return Number(match[1]) * UNIT_SECONDS[unit];
}

/** The largest whole unit: `45s`, `8m`, `3h`, `12d`. */
export function roughSpan(seconds: number): string {
  const unit = (['d', 'h', 'm'] as const).find((name) => seconds >= UNIT_SECONDS[name]) ?? 's';
  return `${Math.floor(Math.max(0, seconds) / UNIT_SECONDS[unit])}${unit}`;
}

/** A stopwatch reading: `1:12`, `2:03:09`. */
export function clockSpan(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}
