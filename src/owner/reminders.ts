import type { Context } from '../base/context.ts';
import { startService } from '../base/processes/control-service.ts';
import { Refusal } from '../base/refusal.ts';
import { firstChars, longerThan, oneLine, plural } from '../base/text.ts';
import { roughSpan } from '../base/time.ts';
import { type Chat, chatLabel } from '../chats/chat.ts';
import { admitTurn } from '../gates/screen-text.ts';
import { addRoutine } from '../routines/change-routines.ts';
import { listRoutines } from '../routines/list-routines.ts';
import { type Routine, scheduleLabel } from '../routines/routine.ts';
import { readRoutines } from '../routines/routine-store.ts';
import { routinesSendingTo } from '../routines/routines-of-chat.ts';
import { readDate, readMoment } from '../routines/schedule/one-off.ts';
import type { OwnChat } from './own-chat.ts';

const MOST_PENDING = 50;
const TEXT_CHARS = 2000;
const MOST_TIME_WORDS = 8;
const EXAMPLE = 'Write it like /remind in 20m tea, or /remind tomorrow 9am call Ann.';

export function pendingReminders(context: Context, chat: Chat): Routine[] {
  return routinesSendingTo(context, chat).filter(({ reminder, enabled }) => reminder && enabled);
}

/** Includes those already sent, until they are removed a week later. */
export function remindersOfRequest(context: Context, requestId: string): Routine[] {
  return (readRoutines(context.settings.paths).value ?? []).filter(({ request_id }) => request_id === requestId);
}

const timeOf = (routine: Routine): string => scheduleLabel(routine).replace(/^once /, '');

export function reminderLine(routine: Routine): string {
  return `Reminder ${routine.id} at ${timeOf(routine)}: ${firstChars(oneLine(routine.reminder ?? ''), 80)}`;
}

/** A bare length, such as `20m`, counts from now. */
const asTime = (words: string): string => words.trim().replace(/^(?=\d+ ?(?:[mhd]|min\w*|hours?|days?)$)/i, 'in ');

/** Splits off the longest run of leading words that is a time. */
export async function splitReminder(said: string, now: number): Promise<{ when: string; text: string }> {
  const line = said.replace(/^me\s+/i, '');
  if (/^(?:every|each|daily|hourly|weekly|weekdays)\b/i.test(line)) {
    throw new Refusal('invalid', 'a reminder comes once', 'For one that recurs, use `arka routines add --to`.');
  }
  const ends = [...line.matchAll(/\S+/g)].slice(0, MOST_TIME_WORDS).map((word) => word.index + word[0].length);
  for (const end of ends.reverse()) {
    const when = line.slice(0, end);
    if (!(await readDate(asTime(when), now))) continue;
    const text = line
      .slice(end)
      .trim()
      .replace(/^to\s+/i, '');
    if (text) return { when, text };
    break;
  }
  throw new Refusal('invalid', 'a reminder needs a time, and then a text', EXAMPLE);
}

/**
 * A reminder needs the scheduler, so this starts it and returns whether it had to. It refuses if that would also run
 * other routines, which may be why the person stopped it.
 */
async function requireScheduler(context: Context): Promise<boolean> {
  const { routines, scheduler } = listRoutines(context);
  if (scheduler.state === 'running') return false;
  const others = routines.filter(({ routine, runner }) => routine.enabled && !routine.reminder && runner === 'nobody');
  if (others.length > 0) {
    const cause = `the scheduler is off, and starting it would also run ${plural(others.length, 'routine')}`;
    const hint = 'Start it with `arka routines serve --background`, and ask again.';
    throw new Refusal('disabled', `no reminder was set: ${cause}`, hint);
  }
  await startService(context, 'scheduler').catch((error) => {
    // Another reminder may have started it just now.
    if (listRoutines(context).scheduler.state !== 'running') throw error;
  });
  return true;
}

/** Schedules a text to be sent to a chat once, and returns the reply. */
export async function addReminder(context: Context, own: OwnChat, when: string, text: string): Promise<string> {
  const { chat, requestId } = own;
  admitTurn(context, text, 'prompt');
  if (longerThan(text, TEXT_CHARS)) {
    throw new Refusal('too_large', 'reminder too long', `It may have up to ${plural(TEXT_CHARS, 'character')}.`);
  }
  if (pendingReminders(context, chat).length >= MOST_PENDING) {
    throw new Refusal('busy', `this chat has ${MOST_PENDING} reminders to come`, '/status lists them, for /stop.');
  }
  const schedule = `once ${asTime(when)}`;
  // A bad time must not start the scheduler.
  await readMoment(asTime(when), context.now()).catch((error: Error) => {
    throw new Refusal('invalid', error.message, 'Give one time, like "in 20m", "5pm" or "tomorrow 9am".');
  });
  const started = await requireScheduler(context);
  const { routine, nextRun = 0 } = await addRoutine(context, {
    schedule,
    task: text,
    reminder: true,
    requestId,
    to: chatLabel(chat),
  });
  // `roughSpan` rounds down, and would echo "in 20m" as 19m.
  const wait = nextRun - context.now();
  return [
    `Reminder ${routine.id} is set for ${timeOf(routine)} (in ${roughSpan(wait < 60 ? wait : wait + 30)}).`,
    chat.channel.toLowerCase() === 'cli' && `It will show as a turn of ${chatLabel(chat)} in the dashboard.`,
    started && 'The scheduler was started for it; `arka service install` keeps that running after a reboot.',
  ]
    .filter(Boolean)
    .join(' ');
}
