import { chatStanding } from '../agents/chat-standing.ts';
import type { Context } from '../base/context.ts';
import { masked } from '../base/secrets.ts';
import { recordActivity } from '../heartbeat/record-activity.ts';
import { changeChat } from './change-chat.ts';
import type { Chat } from './chat.ts';
import type { OpenChat } from './history/open-chat.ts';
import type { WholeSession } from './history/reconcile.ts';
import { isCurrent } from './history/timeline.ts';
import { isIdle, type Session } from './session.ts';
import { type Author, isSilentTurn, makeTurn, type Role, type StoredTurn, type Turn } from './turn.ts';
import { eraseExpired } from './upkeep/deleted-chats.ts';

export interface NewTurn extends Pick<Turn, 'turn_id' | 'sender' | 'run_id' | 'request_id' | 'private' | 'outgoing'> {
  role: Role;
  text: string;
  author?: Author;
  /** The id of the question that it answers. If a reset has come between them, no prompt will hold the reply. */
  answers?: string;
}

export interface TurnWrite {
  /** Absent when `prepare` cancelled the write. */
  turn?: StoredTurn;
  session: WholeSession;
  /** The new name of a damaged file that stood in the chat's place. */
  keptAside?: string;
}

/**
 * Appends a turn, with no gate. `prepare` sees the session under the lock, and may change its fields, or return
 * undefined to cancel the write.
 */
export async function storeTurn(
  context: Context,
  chat: Chat,
  { answers, ...given }: NewTurn,
  prepare: (session: WholeSession, open: OpenChat) => Session | undefined = (session) => session,
): Promise<TurnWrite> {
  const { sessions, secrets } = context.settings;
  const text = masked(given.text, secrets);
  const isGuestChat = chatStanding(context.settings, chat) === 'guest';
  // A sub-agent works on the person's machine, so a guest is told its result only if the person sends it.
  const isPrivateResult = given.run_id && !given.outgoing && isGuestChat;
  const { result: turn, ...written } = await changeChat(context, chat, (open) => {
    const before = open.session;
    // However long a reply took, the chat was not idle.
    if (!answers && isIdle(before, sessions.idleMinutes, open.now)) open.reset('idle');
    const prepared = prepare(open.session, open);
    if (!prepared) {
      open.session = before;
      return undefined;
    }
    open.session = { ...prepared, turns: open.session.turns, history: open.session.history };
    const withheld = answers && !isCurrent(open.history, answers) ? 'answers turns that were reset' : undefined;
    const { unanswered } = open.session;
    const added = open.add({
      ...(isPrivateResult && { private: true }),
      ...given,
      ...makeTurn(given.role, text, open.now),
      withheld,
    });
    // `add` has cleared `unanswered`, but a reply to the person's own question does not answer a waiting guest.
    const answersPerson = answers && !given.request_id;
    if (unanswered && answersPerson && isGuestChat) open.session = { ...open.session, unanswered };
    return added;
  });
  eraseExpired(context);
  if (turn)
    await recordActivity(context, `session.${turn.role}`, `channel:${chat.channel}`, { silent: isSilentTurn(turn) });
  return { turn, ...written };
}
