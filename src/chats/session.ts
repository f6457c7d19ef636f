import * as v from 'valibot';
import { identitySchema } from '../base/processes/process-identity.ts';
import { firstChars } from '../base/text.ts';
import { type Chat, chatIdentity, chatLabel, chatOf, parseChatLabel } from './chat.ts';
import { entryOf, isTurn, markSchema } from './history/entries.ts';
import { isReply, isSilentTurn, type Turn, turnSchema } from './turn.ts';

const LAST_LINE_CHARS = 80;

/** JSON.parse loses digits of a very large number. Such an id counts as absent, and is taken from the key instead. */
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
  /** When a prune last erased turns. */
  pruned_at: v.optional(v.number()),
  /** The chat that this file belongs to. Python Arka overwrites `chat_id` when another chat maps to the same file. */
  owner: v.optional(v.object({ channel: v.string(), chat_id: v.string() })),
  history: v.optional(markSchema),
  /** In prompts, it replaces the shared turns up to the turn id `through`. */
  summary: v.optional(v.object({ text: v.string(), through: v.string() })),
  /** The worker that last set out to write a summary, and how many turns there were. */
  summarising: v.optional(v.object({ ...identitySchema.entries, turns: v.number() })),
  /** The person chose the title, so a bridge's does not replace it. */
  title_fixed: v.optional(v.boolean()),
  /** What the person chose to answer this chat. */
  agent: v.optional(v.string()),
  model: v.optional(v.string()),
  group: v.optional(v.boolean()),
  /** Where 0.1.0 kept the turns that a reset had cleared. */
  undo: v.optional(v.object({ reset_at: v.number(), turns: v.array(turnSchema) })),
  /** The sub-agent results already posted here. It outlives their turns, so that none is posted twice. */
  deliveries: v.optional(v.array(v.string())),
  /** Why the newest message got no reply. An error is never a turn. */
  unanswered: v.optional(v.object({ ts: v.number(), reason: v.string(), by_person: v.optional(v.boolean()) })),
});

type StoredSession = v.InferOutput<typeof sessionSchema>;
export type Session = StoredSession & { key: string; channel: string; chat_id: string };

/** What lists need, without the transcript. */
export interface SessionSummary {
  key: string;
  chat: Chat;
  title: string;
  turns: number;
  /** All turns since the last reset. `turns` is capped at the window's size, like Python Arka's count. */
  current: number;
  lastActivity: number;
  /** How the last turn starts. */
  lastLine: string;
  lastIsPrivate: boolean;
  /** The display name of the last sender, unless it is a group. */
  sender: string | undefined;
  /** When a sender last wrote, if that has had no reply. */
  senderWroteAt: number | undefined;
  /** When the person last replied by hand. */
  repliedAt: number | undefined;
  silent: boolean;
  unanswered: boolean;
  canUndo: boolean;
}

export function sessionChat(session: Session): Chat {
  return { channel: session.channel, chatId: session.chat_id };
}

/** Fills in the names that a file left out, from its key or else its file name. */
function withNames(stored: StoredSession, file: string): Session {
  const key = stored.key || file.replace(/\.json$/, '').replace('_', ':');
  if (stored.key && stored.channel && stored.chat_id) return stored as Session;
  const named = parseChatLabel(key);
  return { ...stored, key, channel: stored.channel || named.channel, chat_id: stored.chat_id || named.chatId };
}

/** Turns that Python Arka pushed here for another chat are kept, but out of this one's prompts. */
function asOwned(session: Session): Session {
  const { owner } = session;
  if (!owner || belongsTo(session, { channel: owner.channel, chatId: owner.chat_id })) return session;
  const withheld = `meant for ${chatLabel(chatOf(session.channel, session.chat_id))}`;
  return { ...session, ...owner, turns: session.turns.map((turn) => (turn.turn_id ? turn : { ...turn, withheld })) };
}

/** A stored file as a session, allowing for changes by Python Arka, which does not know our fields. */
export function sessionFrom(stored: StoredSession, file: string): Session {
  const session = asOwned(withNames(stored, file));
  const { unanswered, reset_at, turns } = session;
  if (!unanswered) return session;
  const settled =
    (reset_at ?? 0) > unanswered.ts ||
    turns.some((turn) => !turn.turn_id && isReply(turn) && (turn.ts ?? 0) > unanswered.ts);
  return settled ? { ...session, unanswered: undefined } : session;
}

export function belongsTo(session: Session, chat: Chat): boolean {
  return chatIdentity(sessionChat(session)) === chatIdentity(chat);
}

export function emptySession(chat: Chat, key: string, now: number): Session {
  return { key, channel: chat.channel, chat_id: chat.chatId, title: '', turns: [], created: now, last_activity: now };
}

/** When the next push would start afresh, if the chat has an idle limit and anything to clear. */
export function idleResetAt(session: Session, idleMinutes: number): number | undefined {
  const applies =
    idleMinutes > 0 && (session.turns.length > 0 || !!session.history?.current) && session.last_activity > 0;
  return applies ? session.last_activity + idleMinutes * 60 : undefined;
}

export function isIdle(session: Session, idleMinutes: number, now: number): boolean {
  return now > (idleResetAt(session, idleMinutes) ?? Number.POSITIVE_INFINITY);
}

/** How many turns an undo would bring back. */
export function undoableCount({ history, undo, reset_at }: Session): number {
  if (!history) return undo?.turns.length ?? 0;
  const wasResetByPython = reset_at !== history.reset_at;
  return wasResetByPython && history.current > 0 ? history.current : history.undoable;
}

/** A sender's last turn, if all that follows it is about something else: a result, a command, the person's question. */
function awaitingReply(turns: readonly Turn[]): Turn | undefined {
  for (let index = turns.length - 1; index >= 0; index--) {
    const turn = turns[index] as Turn;
    if (turn.role === 'user' && turn.author !== 'person') return turn;
    if (turn.role === 'assistant' && turn.author === 'person') return undefined;
    // What the outbox sends unasked, such as a routine's result, answers nobody.
    if (!isReply(turn) || (turn.outgoing && !turn.request_id)) continue;
    const question = turns[index - 1];
    if (question?.role !== 'user' || (question.author !== 'person' && !question.text.startsWith('/'))) return undefined;
    index--;
  }
  return undefined;
}

/** Private turns are not in the window, but count as if they were. */
export function summarize(session: Session, maxTurns: number): SessionSummary {
  const mark = session.reset_at === session.history?.reset_at ? session.history : undefined;
  const shared = session.turns.at(-1);
  const entry = entryOf(mark?.tail.at(-1) ?? '{}');
  // The history's last turn may be a private one. But a turn with no id is Python Arka's, and newer still.
  const last = entry && isTurn(entry) && (!shared || shared.turn_id) ? entry : shared;
  return {
    key: session.key,
    chat: sessionChat(session),
    title: session.title,
    turns: Math.max(session.turns.length, Math.min(mark?.current ?? 0, maxTurns)),
    current: mark ? mark.current + session.turns.filter(({ turn_id }) => !turn_id).length : session.turns.length,
    lastActivity: session.last_activity,
    // Copied, since V8 would keep the whole text alive for a slice of it.
    lastLine: Buffer.from(firstChars(last?.text ?? '', LAST_LINE_CHARS)).toString(),
    lastIsPrivate: last?.private ?? false,
    sender: session.group ? undefined : session.turns.findLast(({ sender }) => sender)?.sender,
    senderWroteAt: awaitingReply(session.turns)?.ts,
    repliedAt: session.turns.findLast(({ role, author }) => role === 'assistant' && author === 'person')?.ts,
    silent: last !== undefined && isSilentTurn(last),
    unanswered: session.unanswered !== undefined,
    canUndo: undoableCount(session) > 0,
  };
}

export type ListedSession = SessionSummary & { file: string };
