import type { Context } from '../base/context.ts';
import type { Damage } from '../base/files/damage.ts';
import { jsonFilesByAge } from '../base/files/newest-first.ts';
import { LIMITS } from '../base/limits.ts';
import { Refusal } from '../base/refusal.ts';
import { longerThan, oneLine, searchPattern } from '../base/text.ts';
import { breather } from '../base/wait.ts';
import type { Chat } from './chat.ts';
import { type Session, sessionChat } from './session.ts';
import { readSessionFile } from './session-store.ts';

const EXCERPT_BEFORE = 30;
const EXCERPT_AFTER = 90;

export interface SearchHit {
  key: string;
  file: string;
  chat: Chat;
  /** The turns that hold the text, oldest first. `turn` counts from 0. */
  matches: { turn: number; role: string; when: string | undefined; excerpt: string }[];
}

interface SearchOptions {
  /** The files to look through, for a caller that already has them in order. */
  files?: readonly string[];
  signal?: AbortSignal;
  onDamage?(damage: Damage): void;
}

function matchesIn(session: Session, pattern: RegExp): SearchHit['matches'] {
  return session.turns.flatMap(({ role, text, when }, turn) => {
    const at = text.search(pattern);
    if (at < 0) return [];
    const [from, to] = [Math.max(0, at - EXCERPT_BEFORE), at + EXCERPT_AFTER];
    const excerpt = oneLine(text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, ''));
    return [{ turn, role, when, excerpt: `${from > 0 ? '…' : ''}${excerpt}${to < text.length ? '…' : ''}` }];
  });
}

/** Searches every transcript, the most recently written first. It lets other work run between files. */
export async function* searchSessions(
  context: Context,
  query: string,
  options: SearchOptions = {},
): AsyncGenerator<SearchHit> {
  if (query.trim() === '') throw new Refusal('usage', 'nothing to search for', 'Give a word or a phrase.');
  if (longerThan(query, LIMITS.searchChars)) {
    throw new Refusal('too_large', 'search text too long', `It may have up to ${LIMITS.searchChars} characters.`);
  }
  const folder = context.settings.paths.sessions;
  const pattern = searchPattern(query);
  const breathe = breather();
  for (const file of options.files ?? jsonFilesByAge(folder).map(({ name }) => name)) {
    await breathe();
    if (options.signal?.aborted) return;
    const { value: session, damage } = readSessionFile(folder, file);
    if (damage) options.onDamage?.(damage);
    const matches = session ? matchesIn(session, pattern) : [];
    if (session && matches.length > 0) yield { key: session.key, file, chat: sessionChat(session), matches };
  }
}
