import type { Marks, Preferences } from '../../app/preferences/schema.ts';
import { withCommas } from '../../base/text.ts';
import { chatFingerprint } from '../../chats/chat.ts';
import type { ListedSession } from '../../chats/session.ts';
import { age, chatLabel, safeLine } from '../format.ts';
import type { Look, Pane } from './pane.ts';

const fingerprints = new WeakMap<ListedSession, string>();

export function fingerprintOf(session: ListedSession): string {
  const known = fingerprints.get(session) ?? chatFingerprint(session.chat);
  fingerprints.set(session, known);
  return known;
}

export function isUnread(session: ListedSession, marks: Marks): boolean {
  return (
    session.turns > 0 &&
    session.lastActivity > marks.since &&
    session.lastActivity > (marks.read[fingerprintOf(session)] ?? 0)
  );
}

export function sortedSessions(
  sessions: readonly ListedSession[],
  order: Preferences['sort'],
): readonly ListedSession[] {
  if (order === 'recent') return sessions;
  return sessions.toSorted(
    order === 'turns' ? (a, b): number => b.turns - a.turns : (a, b): number => (a.key < b.key ? -1 : 1),
  );
}

function state(session: ListedSession, { overview, marks, theme }: Look): [glyph: string, word: string] {
  const painted = (paint: (text: string) => string, glyph: string, word: string): [string, string] => [
    paint(glyph),
    paint(word),
  ];
  if (overview.drafts.size > 0 && overview.drafts.has(fingerprintOf(session)))
    return painted(theme.good, '…', 'typing');
  if (session.unanswered) return painted(theme.bad, '✗', 'no reply');
  if (isUnread(session, marks)) return painted(theme.accent, '●', 'unread');
  return session.silent ? painted(theme.muted, '∅', 'silent') : ['', ''];
}

export const sessionsPane: Pane<ListedSession> = {
  title: 'Sessions',
  columns: [
    { title: '', width: 1, cell: (session, look) => state(session, look)[0] },
    {
      title: 'CHAT',
      width: 'fill',
      cell: (session, { marks, theme }) => {
        const label = isUnread(session, marks) ? theme.bold(chatLabel(session)) : chatLabel(session);
        return session.title ? `${label} ${theme.muted(safeLine(session.title))}` : label;
      },
    },
    { title: '', width: 8, needs: 50, cell: (session, look) => state(session, look)[1] },
    { title: 'TURNS', width: 5, align: 'right', cell: (session) => String(session.turns) },
    {
      title: 'LAST',
      width: 4,
      align: 'right',
      cell: ({ lastActivity }, { now, theme }) => theme.muted(age(lastActivity, now)),
    },
  ],
  keyOf: (session) => session.file,
  textOf: ({ key, chat, title }) => `${key} ${chat.channel}:${chat.chatId} ${title}`,
  note: ({ overview, theme }) =>
    overview.settings.sessionsEnabled ? theme.muted(withCommas(overview.sessionCount)) : theme.warn('off'),
  empty: ({ key }) => [
    `No chats yet. ${key('new-chat')} starts one.`,
    `Each conversation with your agent is kept here. ${key('push')} pushes a turn; ${key('ask')} asks the agent.`,
  ],
};
