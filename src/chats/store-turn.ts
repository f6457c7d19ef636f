import type { Context } from '../base/context.ts';
import { masked } from '../base/secrets.ts';
import { recordActivity } from '../heartbeat/record-activity.ts';
import type { Chat } from './chat.ts';
import { appended, emptySession, makeTurn, type Role, type Session, type Turn } from './session.ts';
import { type SessionWrite, updateSession } from './session-store.ts';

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
