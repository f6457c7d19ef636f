import type { Context } from '../base/context.ts';
import { damageRefusal } from '../base/files/damage.ts';
import { Refusal } from '../base/refusal.ts';
import type { Chat } from './chat.ts';
import { cleared, emptySession, restored, type Session, undoableTurns } from './session.ts';
import { type SessionWrite, updateSession } from './session-store.ts';

export function resetSession(context: Context, chat: Chat): Promise<SessionWrite<Session>> {
  return updateSession(context.settings.paths.sessions, chat, ({ value, key }) => {
    const now = context.now();
    return cleared(value ?? emptySession(chat, key, now), 'manual', now);
  });
}

/** Puts the turns that the last reset cleared back in front of any that came since. */
export async function undoReset(context: Context, chat: Chat): Promise<{ key: string; turns: number }> {
  let turns = 0;
  const { session } = await updateSession(context.settings.paths.sessions, chat, ({ value, damage, key }) => {
    if (damage) throw damageRefusal(damage);
    turns = value ? undoableTurns(value).length : 0;
    if (!value || turns === 0) throw new Refusal('not_found', `No reset to undo in session ${key}.`);
    return restored(value, context.now());
  });
  return { key: session.key, turns };
}
