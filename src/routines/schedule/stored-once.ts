import type { Schedule } from './slots.ts';

// Separate from the parser, so that reading routines does not load the cron library.

const STORED_ONCE = /^once (\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)$/i;

export function onceAt(at: number): Schedule {
  return { kind: 'once', text: `once ${new Date(at * 1000).toISOString().replace('.000', '')}`, at };
}

/** When a stored one-off is due, in epoch seconds. Undefined for any other schedule. */
export function oneOffTime(text: string): number | undefined {
  return Date.parse(STORED_ONCE.exec(text)?.[1] ?? '') / 1000 || undefined;
}
