import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import { longerThan, plural } from '../base/text.ts';
import { screenText } from '../gates/screen-text.ts';

const MOST_DAYS = 365;

/** Checks a task, a follow-up or a message to a live run, in Python Arka's order. Returns the masked text to store. */
export function admitTask(context: Context, task: string): string {
  const { enabled, maxChars, security } = context.settings.subagents;
  if (!enabled) throw new Refusal('disabled', 'subagent disabled', 'Set SUBAGENT_ENABLED=1 to allow sub-agents.');
  if (task.trim() === '') throw new Refusal('invalid', 'empty task');
  if (longerThan(task, maxChars)) {
    throw new Refusal('too_large', 'task too long', `SUBAGENT_MAX_CHARS allows ${plural(maxChars, 'character')}.`);
  }
  if (security) screenText(context, task);
  return masked(task, context.settings.secrets);
}

/** Checks a timeout or an extension. */
export function admitTime(seconds: number): number {
  if (seconds > 0 && seconds <= MOST_DAYS * 86_400) return seconds;
  const message = `the time must be more than nothing, and at most ${MOST_DAYS} days`;
  throw new Refusal('usage', message, 'Write it like 90s or 10m.');
}
