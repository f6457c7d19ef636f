import { readSession } from '../../../chats/read-session.ts';
import type { ListedSession, Session } from '../../../chats/session.ts';
import type { Turn } from '../../../chats/turn.ts';
import { listIn } from '../../list.ts';
import type { Reading } from '../../pane.ts';
import { rememberFor } from '../../remember.ts';
import type { Selection } from '../../situation.ts';
import { chatList } from './list.ts';

/** The selected chat's, and those of the rows beside it. */
const TRANSCRIPTS_KEPT = 3;

/** A chat's turns, read for its page. */
export class Transcript {
  constructor(readonly session: Session) {}
}

/** By list entry, which is replaced whenever its file changes. The last used comes last. */
const kept = new Map<ListedSession, Transcript>();

export function readTranscript({ lists }: Selection, { context }: Reading): Transcript | undefined {
  const listed = listIn(lists, chatList).selected;
  if (!listed) return undefined;
  const transcript = kept.get(listed) ?? new Transcript(readSession(context, listed.chat));
  kept.delete(listed);
  kept.set(listed, transcript);
  for (const oldest of [...kept.keys()].slice(0, -TRANSCRIPTS_KEPT)) kept.delete(oldest);
  return transcript;
}

/** The turns of the chat that the detail shows, if it shows one. */
export function turnsIn(source: unknown): Turn[] {
  return source instanceof Transcript ? source.session.turns : [];
}

/** Names that hold when older turns fall off the top. Each is the key of the turn's first block. */
export function turnKeys(turns: Turn[]): string[] {
  return rememberFor(turns, [], () => {
    const seen = new Set<string>();
    return turns.map(({ ts }, index) => {
      const key = ts === undefined || seen.has(String(ts)) ? `#${index}` : String(ts);
      seen.add(key);
      return key;
    });
  });
}
