import { existsSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { type Damage, damageRefusal } from '../../base/files/damage.ts';
import { erase, ifPresent, makeFolder, namesIn } from '../../base/files/files.ts';
import type { Loaded } from '../../base/files/json-file.ts';
import { type Lock, withLock } from '../../base/files/lock.ts';
import { orUndefined, Refusal } from '../../base/refusal.ts';
import { changeChat } from '../change-chat.ts';
import { type Chat, chatFingerprint, chatLabel } from '../chat.ts';
import { isTurn } from '../history/entries.ts';
import { type Moment, timeline } from '../history/timeline.ts';
import { readHistory } from '../read-session.ts';
import type { Session } from '../session.ts';

// A chat that an MCP client deletes is kept in `.deleted` for a week, in case the person did not want that.

const KEPT_SECONDS = 7 * 86_400;

interface Deleted extends Pick<Session, 'title' | 'title_fixed' | 'agent' | 'model' | 'group'> {
  moments: Moment[];
}

const folderOf = ({ settings }: Context): string => join(settings.paths.sessions, '.deleted');
const pathOf = (context: Context, chat: Chat): string => join(folderOf(context), `${chatFingerprint(chat)}.deleted`);

/** Every stored turn calls this, and `existsSync` is cheaper than the ENOENT that `namesIn` would catch. */
function pathsIn(folder: string, ending?: string): string[] {
  return existsSync(folder) ? namesIn(folder, ending).map((name) => join(folder, name)) : [];
}

export function eraseExpired(context: Context): void {
  for (const path of pathsIn(folderOf(context))) {
    const deletedAt = (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) / 1000;
    if (context.now() - deletedAt > KEPT_SECONDS) rmSync(path, { force: true });
  }
}

/** Not `readJson`, since a whole history may be larger than its limit. */
function readCopy(path: string): Loaded<Deleted> {
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  if (text === undefined) return {};
  const value = orUndefined(() => JSON.parse(text));
  return Array.isArray(value?.moments) ? { value } : { damage: { path, reason: 'not a whole copy of a deleted chat' } };
}

export function damagedCopies(context: Context): Damage[] {
  return pathsIn(folderOf(context), '.deleted').flatMap((path) => readCopy(path).damage ?? []);
}

function readDeleted(context: Context, chat: Chat): Deleted | undefined {
  eraseExpired(context);
  const { value, damage } = readCopy(pathOf(context, chat));
  if (damage) throw damageRefusal(damage);
  return value;
}

/** Concatenates without duplicates, so that an interrupted delete or restore can be run again. */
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

/** Returns whether there was a copy. */
export function eraseDeleted(context: Context, chat: Chat): boolean {
  return erase(pathOf(context, chat));
}

/** Erases the turns from before a time in the copy of one chat, or of each. Returns how many each copy has lost. */
export async function pruneDeleted(
  context: Context,
  before: number,
  { chat, dryRun }: { chat?: Chat; dryRun?: boolean },
): Promise<{ counts: number[]; damaged: Damage[] }> {
  const damaged: Damage[] = [];
  const prune = (path: string, lock?: Lock): number => {
    const { value: deleted, damage } = readCopy(path);
    if (damage) damaged.push(damage);
    if (!deleted) return 0;
    const { atime, mtime, mtimeMs } = statSync(path);
    const moments = deleted.moments.filter((moment) => !isTurn(moment) || (moment.ts ?? mtimeMs / 1000) >= before);
    const erased = deleted.moments.length - moments.length;
    if (lock && erased > 0) {
      lock.write(path, JSON.stringify({ ...deleted, moments }));
      // The copy expires by its mtime.
      utimesSync(path, atime, mtime);
    }
    return erased;
  };
  const counts: number[] = [];
  for (const path of chat ? [pathOf(context, chat)].filter(existsSync) : pathsIn(folderOf(context), '.deleted')) {
    counts.push(dryRun ? prune(path) : await withLock(path, (lock) => ifPresent(() => prune(path, lock)) ?? 0));
  }
  return { counts, damaged };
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
