import type { Overview } from '../../../app/overview/overview.ts';
import type { Marks, Preferences } from '../../../app/preferences/schema.ts';
import { withCommas } from '../../../base/text.ts';
import { type Chat, chatFingerprint, chatIdentity, chatKey } from '../../../chats/chat.ts';
import type { ListedSession } from '../../../chats/session.ts';
import type { Look, PaneList } from '../../list.ts';
import { memoFor } from '../../memo.ts';
import type { Link } from '../../situation.ts';
import { age, chatName, clipped, dotted, safeLine } from '../../text/format.ts';
import { quotedName } from './turn-blocks.ts';

/** A pane this wide has room for each chat's last line. */
const WIDE = 62;
const NAME_COLUMNS = 18;
/** Markdown headings, fences and bold. Every row is formatted on each key, so a real parser would be too slow. */
const MARKUP = /^#{1,6} |^```\w*$|(?<![\w*/])\*\*([^\s*/][^*\n]*)\*\*(?!\w)/gm;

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
    order === 'turns' ? (a, b): number => b.current - a.current : (a, b): number => (a.key < b.key ? -1 : 1),
  );
}

/** The chat on screen is marked as read once it has been drawn, and must not flash its dot until then. */
const looksUnread = (session: ListedSession, { marks, shown }: Look): boolean =>
  session.file !== shown && isUnread(session, marks);

export function isPaused({ paused }: Overview, chat: Chat): boolean {
  return memoFor(paused, [], () => new Set(paused.map((each) => chatIdentity(each.chat)))).has(chatIdentity(chat));
}

function state(session: ListedSession, look: Look): { glyph: string; word: string } {
  const { overview, theme } = look;
  if (overview.drafts.size > 0 && overview.drafts.has(fingerprintOf(session)))
    return { glyph: theme.good('…'), word: theme.good('typing') };
  if (isPaused(overview, session.chat)) return { glyph: theme.warn('○'), word: theme.warn('paused') };
  if (session.unanswered) return { glyph: theme.bad('✗'), word: theme.bad('no reply') };
  const word = session.silent ? theme.muted('silent') : '';
  return { glyph: looksUnread(session, look) ? theme.accent('●') : word && theme.muted('∅'), word };
}

/** The title or sender is cut to leave room for the id, since a sender can take any name but cannot fake an id. */
function nameParts(session: ListedSession, look: Look): [first: string, id?: string] {
  const { theme } = look;
  const { title, sender, chat } = session;
  const name = title ? clipped(title, NAME_COLUMNS) : sender && quotedName(sender, NAME_COLUMNS - 2);
  const first = looksUnread(session, look) ? theme.bold(name || chatName(chat)) : name || chatName(chat);
  return name ? [first, theme.muted(chatName(chat))] : [first];
}

/** In a narrow pane the id after a name is cut, so the state goes before it. */
function nameAndState(session: ListedSession, look: Look): string {
  const [first, id] = nameParts(session, look);
  return [first, state(session, look).word, id].filter(Boolean).join(' ');
}

function lastLine(session: ListedSession, look: Look): string {
  const { theme } = look;
  const line =
    (session.lastIsPrivate ? theme.warn('░ ') : '') + theme.muted(safeLine(session.lastLine.replace(MARKUP, '$1')));
  return dotted(theme, state(session, look).word, !session.silent && line);
}

const turnCount = (count: number): string => (count < 100_000 ? String(count) : `${Math.floor(count / 1000)}k`);

export const chatList: PaneList<ListedSession> = {
  id: 'sessions',
  title: 'Sessions',
  searches: 'Search names and transcripts',
  dependsOn: ({ overview, sort }) => [overview.sessions, sort],
  gather: ({ overview, sort }) => sortedSessions(overview.sessions, sort),
  total: ({ sessionCount }) => sessionCount,
  columns: [
    { title: '', width: 1, cell: (session, look) => state(session, look).glyph },
    { title: 'CHAT', width: 'fill', belowWidth: WIDE, cell: nameAndState },
    { title: 'CHAT', width: 'fit', minWidth: WIDE, cell: (session, look) => nameParts(session, look).join(' ') },
    { title: 'LATEST', width: 'fill', minWidth: WIDE, cell: lastLine },
    { title: 'TURNS', width: 5, align: 'right', cell: ({ current }) => turnCount(current) },
    {
      title: 'LAST',
      width: 4,
      align: 'right',
      cell: ({ lastActivity }, { now, theme }) => theme.muted(age(lastActivity, now)),
    },
  ],
  keyOf: (session) => session.file,
  textOf: ({ key, chat, title, sender = '' }) => `${key} ${chat.channel}:${chat.chatId} ${title} ${sender}`,
  notes: ({ overview, theme }) => [
    overview.settings.sessionsEnabled ? theme.muted(withCommas(overview.sessionCount)) : theme.warn('off'),
  ],
  empty: ({ key }) => [
    `No chats yet. ${key('new-chat', 'starts one.')}`,
    'Each conversation with your agent is kept here.',
  ],
};

export function listedChat({ sessions }: Overview, chat: Chat): ListedSession | undefined {
  const key = chatKey(chat);
  const identity = chatIdentity(chat);
  // Comparing keys first is much cheaper than computing every chat's identity.
  return sessions.find((session) => session.key.startsWith(key) && chatIdentity(session.chat) === identity);
}

export function toChat(overview: Overview, chat: Chat): Link | undefined {
  const listed = listedChat(overview, chat);
  return listed && { label: 'chat', pane: 'sessions', key: listed.file };
}
