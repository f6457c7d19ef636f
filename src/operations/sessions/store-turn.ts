import type { Chat } from '../../domain/chat.ts';
import { masked } from '../../domain/secrets.ts';
import { appended, emptySession, makeTurn, type Role, type Session, type Turn } from '../../domain/session.ts';
import { type SessionWrite, updateSession } from '../../system/session-store.ts';
import type { Context } from '../context.ts';
import { recordActivity } from '../status/record-activity.ts';

export type NewTurn = { role: Role; text: string } & Pick<Turn, 'run_id' | 'request_id'>;

/**
 * Appends a turn, with no gate. `prepare` sees the session under the lock, and may change it or, by returning
 * undefined, call the write off.
 */
export async function storeTurn(
  context: Context,
  chat: Chat,
  turn: NewTurn,
  prepare: (session: Session) => Session | undefined = (session) => session,
): Promise<SessionWrite<Session | undefined>> {
  const { paths, sessions, secrets } = context.settings;
  const text = masked(turn.text, secrets);
  const written = await updateSession(paths.sessions, chat, ({ value, key }) => {
    const now = context.now();
    const session = prepare({
      ...(value ?? emptySession(chat, key, now)),
      channel: chat.channel,
      chat_id: chat.chatId,
    });
    return session && appended(session, { ...turn, ...makeTurn(turn.role, text, now) }, sessions, now);
  });
  if (written.session) await recordActivity(context, `session.${turn.role}`, `channel:${chat.channel}`);
  return written;
}
