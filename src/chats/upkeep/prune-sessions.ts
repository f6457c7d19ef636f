import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { changeChat } from '../change-chat.ts';
import type { Chat } from '../chat.ts';
import { type History, isTurn } from '../history/entries.ts';
import type { WholeSession } from '../history/reconcile.ts';
import { type Moment, timeline } from '../history/timeline.ts';
import { listSessions } from '../list-sessions.ts';
import { readHistory } from '../read-session.ts';
import { withoutIndex } from '../search/index-folder.ts';
import { eraseExpired, pruneDeleted } from './deleted-chats.ts';

export interface PruneOrder {
  /** In seconds. */
  olderThan: number;
  /** Absent for all chats. */
  chat?: Chat;
  dryRun?: boolean;
}

export interface Pruned {
  turns: number;
  chats: number;
  damaged: Damage[];
}

/** Oldest first. A turn with no time is taken to be as old as the chat's last. */
function keptOf(session: WholeSession, history: History, before: number): { kept: Moment[]; erased: number } {
  const all = [...timeline(history)].reverse();
  const kept = all.filter((moment) => !isTurn(moment) || (moment.ts ?? session.last_activity) >= before);
  return { kept, erased: all.length - kept.length };
}

async function pruneChat(context: Context, chat: Chat, before: number, dryRun: boolean): Promise<number> {
  if (dryRun) {
    const { session, history } = readHistory(context, chat);
    return keptOf(session, history, before).erased;
  }
  const { result } = await changeChat(context, chat, (open) => {
    const { kept, erased } = keptOf(open.session, open.history, before);
    if (erased === 0) return 0;
    open.replaceHistory(kept);
    open.session = { ...open.session, pruned_at: open.now };
    return erased;
  });
  return result;
}

/** Erases old turns for good, with any summary of them, from one chat or all. A chat keeps its title and agent. */
export async function pruneSessions(
  context: Context,
  { olderThan, chat, dryRun = false }: PruneOrder,
): Promise<Pruned> {
  const before = context.now() - olderThan;
  const { items, damaged } = chat
    ? { items: [{ chat }], damaged: [] }
    : listSessions(context, Number.POSITIVE_INFINITY);
  if (!dryRun) eraseExpired(context);
  // Otherwise a restore would bring back what was erased.
  const { counts, damaged: copies } = await pruneDeleted(context, before, { chat, dryRun });
  const pruneAll = async (): Promise<void> => {
    for (const item of items) counts.push(await pruneChat(context, item.chat, before, dryRun));
  };
  await (dryRun ? pruneAll() : withoutIndex(context, pruneAll));
  const turns = counts.reduce((sum, erased) => sum + erased, 0);
  return { turns, chats: counts.filter(Boolean).length, damaged: [...damaged, ...copies] };
}
