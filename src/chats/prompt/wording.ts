import type { Message } from '../../agents/events.ts';
import { localStamp } from '../../base/time.ts';
import { defuse, type Said, senderName, turnLine, wordsOf } from '../speakers.ts';
import type { Turn } from '../turn.ts';
import { dayOf } from './fit-turns.ts';

export const GROUP_GUIDANCE =
  "This is a group chat, and a message starts with its sender's name in brackets. Not every message is for you. " +
  'When one needs nothing from you, answer with exactly NO_REPLY, and nothing will be sent.';

const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** The date without the time, so that a guest learns nothing of the machine's clock. */
export function dateText(now: number): string {
  return `[Today is ${WEEKDAYS[new Date(now * 1000).getDay()]} ${localStamp(now).slice(0, 10)}]`;
}

export function summaryText(summary: string | undefined): string {
  return summary ? `[Summary of the earlier conversation]\n${defuse(summary)}` : '';
}

export function datedLines(turns: Turn[]): string {
  const dateBefore = (turn: Turn, before: Turn | undefined): string =>
    before && dayOf(before) === dayOf(turn) ? '' : `[${dayOf(turn)}]\n`;
  return turns.map((turn, at) => dateBefore(turn, turns[at - 1]) + turnLine(turn)).join('\n');
}

export function recalledText(turns: Turn[]): string {
  return turns.length > 0 ? `[Earlier turns that may matter]\n${datedLines(turns)}` : '';
}

/** Who speaks, where the role alone would not say. */
function labelOf(turn: Said, inGuestChat: boolean): string | undefined {
  if (turn.role !== 'user') return undefined;
  return inGuestChat && turn.author === 'person' ? 'operator' : senderName(turn);
}

/**
 * Turns as a model's messages. The engine labels system turns and merges neighbours into one user message, so a user
 * turn that follows a labelled one needs a label too.
 */
export function asMessages(turns: Said[], inGuestChat: boolean): Message[] {
  return turns.map((turn, at) => {
    if (turn.role === 'assistant') return { role: turn.role, text: turn.text };
    const before = turns[at - 1];
    const followsLabel =
      before && before.role !== 'assistant' && (before.role !== 'user' || labelOf(before, inGuestChat));
    const label = labelOf(turn, inGuestChat) ?? (followsLabel && turn.role === 'user' ? 'user' : undefined);
    return { role: turn.role, text: label ? `[${label}] ${wordsOf(turn)}` : wordsOf(turn) };
  });
}
