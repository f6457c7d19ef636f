import * as v from 'valibot';
import { localStamp } from '../base/time.ts';
import { type Chat, chatIdentity, parseChatLabel } from './chat.ts';
import { isSilence } from './silence.ts';

export const ROLES = ['user', 'assistant', 'system'] as const;
export type Role = (typeof ROLES)[number];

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

const turnSchema = v.looseObject({
  role: v.nullish(v.string(), 'user'),
  text: v.nullish(v.string(), ''),
  ts: orAbsent(v.number()),
  when: orAbsent(v.string()),
  /** The sub-agent that wrote this turn. */
  run_id: v.optional(v.string()),
  /** The webhook request that this turn came with, or answers. */
  request_id: v.optional(v.string()),
});

/** A number too long for JSON.parse has lost digits. It counts as absent, and the key tells the name instead. */
const exactDigits = (id: number): string | undefined => (Number.isSafeInteger(id) ? String(id) : undefined);
const idSchema = v.nullish(v.union([v.string(), v.pipe(v.number(), v.transform(exactDigits))]));

/** Any field may be absent, and fields that we do not know are kept. */
export const sessionSchema = v.looseObject({
  key: v.nullish(v.string()),
  channel: idSchema,
  chat_id: idSchema,
  title: v.nullish(v.string(), ''),
  turns: v.nullish(v.array(turnSchema), () => []),
  created: v.nullish(v.number()),
  last_activity: v.nullish(v.number(), 0),
  reset_reason: v.nullish(v.string()),
  reset_at: v.nullish(v.number()),
  /** What the last reset cleared. It sits in the session's own file so that a reset is one atomic write. */
  undo: v.optional(v.object({ reset_at: v.number(), turns: v.array(turnSchema) })),
  /** Results already taken from sub-agents. It outlives the turns, so a result never arrives twice. */
  deliveries: v.optional(v.array(v.string())),
  /** Why the newest message got no reply. An error is never a turn. */
  unanswered: v.optional(v.object({ ts: v.number(), reason: v.string() })),
});

export type Turn = v.InferOutput<typeof turnSchema>;
type StoredSession = v.InferOutput<typeof sessionSchema>;
export type Session = StoredSession & { key: string; channel: string; chat_id: string };

/** What lists need, without the transcript. */
export interface SessionSummary {
  key: string;
  chat: Chat;
  title: string;
  turns: number;
  lastActivity: number;
  lastRole: string | undefined;
  silent: boolean;
  unanswered: boolean;
  canUndo: boolean;
}

export function sessionChat(session: Session): Chat {
  return { channel: session.channel, chatId: session.chat_id };
}

/** Fills in the names that a file left out, from its key or else its file name. */
export function withNames(stored: StoredSession, file: string): Session {
  const key = stored.key || file.replace(/\.json$/, '').replace('_', ':');
  if (stored.key && stored.channel && stored.chat_id) return stored as Session;
  const named = parseChatLabel(key);
  return { ...stored, key, channel: stored.channel || named.channel, chat_id: stored.chat_id || named.chatId };
}

export function belongsTo(session: Session, chat: Chat): boolean {
  return chatIdentity(sessionChat(session)) === chatIdentity(chat);
}

export function emptySession(chat: Chat, key: string, now: number): Session {
  return { key, channel: chat.channel, chat_id: chat.chatId, title: '', turns: [], created: now, last_activity: now };
}

export function makeTurn(role: Role, text: string, now: number): Turn {
  return { role, text, ts: now, when: localStamp(now) };
}

/** When the next push would start afresh, if the chat has an idle limit and anything to clear. */
export function idleResetAt(session: Session, idleMinutes: number): number | undefined {
  const applies = idleMinutes > 0 && session.turns.length > 0 && session.last_activity > 0;
  return applies ? session.last_activity + idleMinutes * 60 : undefined;
}

export function isIdle(session: Session, idleMinutes: number, now: number): boolean {
  return now > (idleResetAt(session, idleMinutes) ?? Number.POSITIVE_INFINITY);
}

/** A later reset by Python Arka leaves our `undo` field in place, but makes it stale. */
export function undoableTurns(session: Session): Turn[] {
  return session.undo && session.undo.reset_at === session.reset_at ? session.undo.turns : [];
}

export function cleared(session: Session, reason: 'manual' | 'idle', now: number): Session {
  // Resetting twice in a row must not cost the turns that the first reset put aside.
  const turns = session.turns.length > 0 ? session.turns : undoableTurns(session);
  const undo = turns.length > 0 ? { reset_at: now, turns } : undefined;
  return {
    ...session,
    turns: [],
    last_activity: now,
    reset_reason: reason,
    reset_at: now,
    undo,
    unanswered: undefined,
  };
}

export function restored(session: Session, now: number): Session {
  return { ...session, turns: [...undoableTurns(session), ...session.turns], last_activity: now, undo: undefined };
}

export function appended(
  session: Session,
  turn: Turn,
  rules: { idleMinutes: number; maxTurns: number },
  now: number,
): Session {
  const current = isIdle(session, rules.idleMinutes, now) ? cleared(session, 'idle', now) : session;
  const turns = [...current.turns, turn].slice(-rules.maxTurns);
  return { ...current, turns, last_activity: now, unanswered: undefined };
}

export function isSilentTurn(turn: Turn): boolean {
  return turn.role === 'assistant' && isSilence(turn.text);
}

export function summarize(session: Session): SessionSummary {
  const last = session.turns.at(-1);
  return {
    key: session.key,
    chat: sessionChat(session),
    title: session.title,
    turns: session.turns.length,
    lastActivity: session.last_activity,
    lastRole: last?.role,
    silent: last !== undefined && isSilentTurn(last),
    unanswered: session.unanswered !== undefined,
    canUndo: undoableTurns(session).length > 0,
  };
}

export type ListedSession = SessionSummary & { file: string };
