import type { Overview } from '../../../app/overview/overview.ts';
import type { Marks, Preferences } from '../../../app/preferences/schema.ts';
import { withCommas } from '../../../base/text.ts';
import { type Chat, chatFingerprint, chatIdentity, chatKey } from '../../../chats/chat.ts';
import type { ListedSession } from '../../../chats/session.ts';
import type { Look, PaneList } from '../../list.ts';
import { age, chatName, safeLine } from '../../text/format.ts';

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

function sortedSessions(sessions: readonly ListedSession[], order: Preferences['sort']): readonly ListedSession[] {
  if (order === 'recent') return sessions;
  return sessions.toSorted(
    order === 'turns' ? (a, b): number => b.turns - a.turns : (a, b): number => (a.key < b.key ? -1 : 1),
  );
}

/** The chat on screen is marked as read once it has been drawn, and must not flash its dot until then. */
const looksUnread = (session: ListedSession, { marks, shown }: Look): boolean =>
  session.file !== shown && isUnread(session, marks);

function state(session: ListedSession, look: Look): [glyph: string, word: string] {
  const { overview, theme } = look;
  const painted = (paint: (text: string) => string, glyph: string, word: string): [string, string] => [
    paint(glyph),
    paint(word),
  ];
  if (overview.drafts.size > 0 && overview.drafts.has(fingerprintOf(session)))
    return painted(theme.good, '…', 'typing');
  if (session.unanswered) return painted(theme.bad, '✗', 'no reply');
  if (looksUnread(session, look)) return painted(theme.accent, '●', 'unread');
  return session.silent ? painted(theme.muted, '∅', 'silent') : ['', ''];
}

export const chatList: PaneList<ListedSession> = {
  id: 'sessions',
  title: 'Sessions',
  searches: 'Search names and transcripts',
  dependsOn: ({ overview, sort }) => [overview.sessions, sort],
  gather: ({ overview, sort }) => sortedSessions(overview.sessions, sort),
  total: ({ sessionCount }) => sessionCount,
  columns: [
    { title: '', width: 1, cell: (session, look) => state(session, look)[0] },
    {
      title: 'CHAT',
      width: 'fill',
      cell: (session, look) => {
        const { theme } = look;
        const label = looksUnread(session, look) ? theme.bold(chatName(session.chat)) : chatName(session.chat);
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

export function listedChat({ sessions }: Overview, chat: Chat): ListedSession | undefined {
  const [key, identity] = [chatKey(chat), chatIdentity(chat)];
  return sessions.find((session) => session.key.startsWith(key) && chatIdentity(session.chat) === identity);
}
