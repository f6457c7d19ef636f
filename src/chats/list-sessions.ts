import type { Context } from '../base/context.ts';
import { namesIn } from '../base/files/files.ts';
import type { Loaded } from '../base/files/json-file.ts';
import { type Listing, newestFirst } from '../base/files/newest-first.ts';
import type { Chat } from './chat.ts';
import { readSession } from './read-session.ts';
import { type ListedSession, type Session, type SessionSummary, summarize } from './session.ts';
import { readSessionFile } from './session-store.ts';

export function listSessions(context: Context, limit: number): Listing<ListedSession> {
  const folder = context.settings.paths.sessions;
  const order = { field: 'last_activity', timeOf: (item: ListedSession): number => item.lastActivity };
  return newestFirst(folder, limit, order, (file) => readListedSession(context, file));
}

export function readListedSession(context: Context, file: string): Loaded<ListedSession> {
  const { value, damage } = readSessionFile(context.settings.paths.sessions, file);
  return value ? { value: { file, ...summarize(value, context.settings.sessions.maxTurns) } } : { damage };
}

type SessionRow = Pick<Session, 'key' | 'channel' | 'chat_id' | 'title' | 'last_activity'> & { turns: number };

/** Python Arka's list shape. */
export function sessionRow({ key, chat, title, turns, lastActivity }: SessionSummary): SessionRow {
  return { key, channel: chat.channel, chat_id: chat.chatId, title, turns, last_activity: lastActivity };
}

export interface SessionStatus {
  enabled: boolean;
  root: string;
  idle_minutes: number;
  max_turns: number;
  sessions: number;
  session?: Omit<SessionRow, 'channel' | 'chat_id'>;
}

export function sessionStatus(context: Context, chat?: Chat): SessionStatus {
  const { sessions, paths } = context.settings;
  const session = chat && readSession(context, chat);
  return {
    enabled: sessions.enabled,
    root: paths.sessions,
    idle_minutes: sessions.idleMinutes,
    max_turns: sessions.maxTurns,
    sessions: namesIn(paths.sessions, '.json').length,
    session: session && {
      key: session.key,
      title: session.title,
      turns: session.turns.length,
      last_activity: session.last_activity,
    },
  };
}
