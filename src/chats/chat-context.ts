import { charCount, oneLine } from '../base/text.ts';
import { isIdle, type Session } from './session.ts';
import { turnLine } from './speakers.ts';
import type { Turn } from './turn.ts';

const CONTEXT_TURNS = 12;
export const CONTEXT_CHARS = 3000;

/** What an agent is told about a chat. */
export interface ChatContext {
  /** The newest turns that fit, oldest first. */
  turns: Turn[];
  /** The same as text under a header; empty when there are no turns. */
  text: string;
}

export const NO_CONTEXT: ChatContext = { turns: [], text: '' };

export function contextHeader({ title, channel, chat_id }: Session): string {
  return `${title ? `Session: ${oneLine(title)}\n` : ''}Channel: ${oneLine(`${channel} / ${chat_id}`)}`;
}

/** Cuts at whole turns and keeps the header. The newest turn is in, however long it is. */
export function contextOf(
  session: Session,
  rules: { enabled: boolean; idleMinutes: number },
  now: number,
  maxChars: number = CONTEXT_CHARS,
): ChatContext {
  if (!rules.enabled || session.turns.length === 0 || isIdle(session, rules.idleMinutes, now)) return NO_CONTEXT;
  const header = contextHeader(session);
  const turns: Turn[] = [];
  let chars = charCount(header);
  for (const turn of session.turns.slice(-CONTEXT_TURNS).reverse()) {
    chars += 1 + charCount(turnLine(turn));
    if (chars > maxChars && turns.length > 0) break;
    turns.unshift(turn);
  }
  return { turns, text: [header, ...turns.map(turnLine)].join('\n') };
}
