import * as v from 'valibot';
import { Refusal } from '../base/refusal.ts';
import { localStamp } from '../base/time.ts';
import { isSilence } from './silence.ts';

export const ROLES = ['user', 'assistant', 'system'] as const;
export type Role = (typeof ROLES)[number];

/** `sender` is whoever writes from a chat network, and `person` is whoever runs Arka. */
export type Author = 'sender' | 'person' | 'agent' | 'run';

function orAbsent<T>(
  schema: v.GenericSchema<T>,
): v.OptionalSchema<v.GenericSchema<T | null, T | undefined>, undefined> {
  return v.optional(
    v.pipe(
      v.nullable(schema),
      v.transform((value) => value ?? undefined),
    ),
  );
}

export const turnSchema = v.looseObject({
  /** Absent until the turn is in the history, as when Python Arka has just written it. */
  turn_id: v.optional(v.string()),
  role: v.nullish(v.string(), 'user'),
  text: v.nullish(v.string(), ''),
  ts: orAbsent(v.number()),
  when: orAbsent(v.string()),
  author: v.optional(v.string()),
  /** The sender's display name. */
  sender: v.optional(v.string()),
  /** The sub-agent that wrote this turn. */
  run_id: v.optional(v.string()),
  /** The webhook request that this turn came with, or answers. */
  request_id: v.optional(v.string()),
  /** Only the person, and the prompts of their own questions, see it. False once the person has sent it. */
  private: v.optional(v.boolean()),
  /** The person chose to have it sent to the chat's network. */
  outgoing: v.optional(v.boolean()),
  /** Why no prompt may hold it: it answers turns that were reset, or was meant for another chat. */
  withheld: v.optional(v.string()),
});

export type Turn = v.InferOutput<typeof turnSchema>;
export type StoredTurn = Turn & { turn_id: string };

export function roleOf(word: string): Role {
  const role = ROLES.find((each) => each === word.trim().toLowerCase());
  if (!role) throw new Refusal('usage', `"${word}" is not a role`, `Use one of ${ROLES.join(', ')}.`);
  return role;
}

export function makeTurn(role: Role, text: string, now: number): Turn {
  return { role, text, ts: now, when: localStamp(now) };
}

/** The author of a turn that names none. Bridges push their users' words, so `user` is assumed to be a guest. */
export function usualAuthor({ role, run_id }: Pick<Turn, 'role' | 'run_id'>): Author {
  if (run_id) return 'run';
  if (role === 'assistant') return 'agent';
  return role === 'system' ? 'person' : 'sender';
}

/** Python Arka builds guests' prompts from the window, so only these turns may be in it. */
export function isShared(turn: Turn): boolean {
  return !turn.private && !turn.withheld;
}

/**
 * In a guest chat, a run's result with no flag is private too: it is from 0.1.0, or from when the chat was an own chat.
 */
export function isPrivateIn(turn: Turn, isGuestChat: boolean): boolean {
  return turn.private ?? (isGuestChat && !!turn.run_id && !turn.outgoing);
}

/** Whether this turn counts as a reply to the chat's last question. */
export function isReply(turn: Turn): boolean {
  return turn.role === 'assistant' && isShared(turn) && (!turn.run_id || turn.outgoing === true);
}

export function isSilentTurn(turn: Turn): boolean {
  return turn.role === 'assistant' && isSilence(turn.text);
}
