import { existsSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { erase, ifPresent, makeFolder, namesIn } from '../../base/files/files.ts';
import { type Lock, withLock } from '../../base/files/lock.ts';
import { Refusal } from '../../base/refusal.ts';
import { changeChat } from '../change-chat.ts';
import { type Chat, chatFingerprint, chatLabel } from '../chat.ts';
import { isTurn } from '../history/entries.ts';
import { type Moment, timeline } from '../history/timeline.ts';
import { readHistory } from '../read-session.ts';
import type { Session } from '../session.ts';

// A chat that a program deletes is kept out of sight for a week, in case the person did not want that.

const KEPT_SECONDS = 7 * 86_400;

interface Deleted extends Pick<Session, 'title' | 'title_fixed' | 'agent' | 'model' | 'group'> {
  moments: Moment[];
}

const folderOf = ({ settings }: Context): string => join(settings.paths.sessions, '.deleted');
const pathOf = (context: Context, chat: Chat): string => join(folderOf(context), `${chatFingerprint(chat)}.deleted`);

function pathsIn(folder: string, ending?: string): string[] {
  return existsSync(folder) ? namesIn(folder, ending).map((name) => join(folder, name)) : [];
}

export function eraseExpired(context: Context): void {
  for (const path of pathsIn(folderOf(context))) {
    const deletedAt = (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;
    if (context.now() - deletedAt > KEPT_SECONDS) rmSync(path, { force: true });
  }
}

function readDeleted(context: Context, chat: Chat): Deleted | undefined {
  eraseExpired(context);
  return ifPresent(() => JSON.parse(readFileSync(pathOf(context, chat), 'utf8')));
}

/** `later` after `earlier`, with no turn twice, so that a delete or a restore that was cut short can be run again. */
function merged(earlier: Moment[], later: Moment[]): Moment[] {
  const nameOf = (moment: Moment): string | number => (isTurn(moment) ? moment.turn_id : moment.ts);
  const known = new Set(later.map(nameOf));
  return [...earlier.filter((moment) => !known.has(nameOf(moment))), ...later];
}

/** Copies a chat that is about to be removed under `lock`. */
export function keepDeleted(context: Context, chat: Chat, lock: Lock): void {
  const { session, history } = readHistory(context, chat);
  const earlier = readDeleted(context, chat);
  const { title, title_fixed, agent, model, group } = { ...earlier, ...session };
  const moments = merged(earlier?.moments ?? [], [...timeline(history)].reverse());
  const path = pathOf(context, chat);
  makeFolder(dirname(path));
  lock.write(
    path,
    JSON.stringify({ title: title || (earlier?.title ?? ''), title_fixed, agent, model, group, moments }),
  );
}

/** Says whether there was a copy. */
export function eraseDeleted(context: Context, chat: Chat): boolean {
  return erase(pathOf(context, chat));
}

/** Erases the turns from before a time in the copy of one chat, or of each. Gives how many each copy has lost. */
export async function pruneDeleted(
  context: Context,
  before: number,
  { chat, dryRun }: { chat?: Chat; dryRun?: boolean },
): Promise<number[]> {
  const prune = (path: string, lock?: Lock): number => {
    const { atime, mtime, mtimeMs } = statSync(path);
    const deleted: Deleted = JSON.parse(readFileSync(path, 'utf8'));
    const moments = deleted.moments.filter((moment) => !isTurn(moment) || (moment.ts ?? mtimeMs / 1000) >= before);
    const erased = deleted.moments.length - moments.length;
    if (lock && erased > 0) {
      lock.write(path, JSON.stringify({ ...deleted, moments }));
      // The file's time says when its week is over.
      utimesSync(path, atime, mtime);
    }
    return erased;
  };
  const counts: number[] = [];
  for (const path of chat ? [pathOf(context, chat)].filter(existsSync) : pathsIn(folderOf(context), '.deleted')) {
    counts.push(dryRun ? prune(path) : await withLock(path, (lock) => ifPresent(() => prune(path, lock)) ?? 0));
  }
  return counts;
}

/** Brings a deleted chat back, in front of any turns that have come since. */
export async function restoreSession(context: Context, chat: Chat): Promise<{ key: string; turns: number }> {
  const deleted = readDeleted(context, chat);
  if (!deleted) {
    const hint = 'Only a chat that an MCP client deleted is kept, for a week.';
    throw new Refusal('not_found', `No deleted session ${chatLabel(chat)}.`, hint);
  }
  const { moments, ...fields } = deleted;
  const { session } = await changeChat(context, chat, (open) => {
    open.replaceHistory(merged(moments, [...timeline(open.history)].reverse()));
    open.session = { ...fields, ...open.session, title: open.session.title || fields.title };
  });
  eraseDeleted(context, chat);
  return { key: session.key, turns: moments.filter(isTurn).length };
}
