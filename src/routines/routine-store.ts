import * as v from 'valibot';
import { type Damage, damageRefusal } from '../base/files/damage.ts';
import { WRITER_REREADS, writeJson } from '../base/files/json-file.ts';
import { withLock } from '../base/files/lock.ts';
import { keepComments, readLooseJson } from '../base/files/loose-json.ts';
import type { Paths } from '../base/settings/paths.ts';
import { pythonCanRun } from './python-timer.ts';
import { type Routine, routineSchema } from './routine.ts';

/** Entries are checked one by one, so that a bad one does not hide the others, and is written back unchanged. */
const entriesSchema = v.array(v.unknown());

export interface StoredRoutines {
  /** Absent when the file is missing or cannot be read at all. */
  value?: Routine[];
  /** If `value` is set too, this names the entries that were skipped. */
  damage?: Damage;
}

function usableRoutines(path: string, entries: unknown[]): StoredRoutines {
  const routines = new Map<string, Routine>();
  const faults: string[] = [];
  for (const [index, entry] of entries.entries()) {
    const { success, output, issues } = v.safeParse(routineSchema, entry);
    if (!success) faults.push(`entry ${index + 1} has no usable ${v.getDotPath(issues[0]) ?? 'fields'}`);
    else if (routines.has(output.id)) faults.push(`entry ${index + 1} repeats the id ${output.id}`);
    else {
      const { scheduler_only, ...routine } = output;
      routines.set(output.id, { ...routine, enabled: routine.enabled || scheduler_only === true });
    }
  }
  const reason = faults.slice(0, 3).join('; ') + (faults.length > 3 ? `; and ${faults.length - 3} more` : '');
  return { value: [...routines.values()], damage: reason ? { path, reason } : undefined };
}

export function readRoutines(paths: Paths): StoredRoutines {
  const { value, damage } = readLooseJson(paths.routines, entriesSchema);
  return value ? usableRoutines(paths.routines, value) : { damage };
}

/**
 * Python Arka installs a timer for every entry that is `enabled`. So one that it would run wrongly is stored as not
 * enabled, with `scheduler_only` to turn it on for our scheduler.
 */
export function withEnabled(entry: Record<string, unknown>, on: boolean): Record<string, unknown> {
  const isShared = pythonCanRun(entry);
  return { ...entry, enabled: on && isShared, scheduler_only: (on && !isShared) || undefined };
}

export function hasId(entry: unknown, id: string): entry is Record<string, unknown> {
  return typeof entry === 'object' && entry !== null && 'id' in entry && String(entry.id) === id;
}

/** Changes the entries as they are stored. A damaged file is refused: replacing it would end every routine. */
export async function updateRoutines(
  paths: Paths,
  change: (entries: unknown[], routines: Routine[]) => unknown[] | undefined,
): Promise<void> {
  await withLock(paths.routines, (lock) => {
    lock.guard(paths.routines);
    const { value: entries = [], damage } = readLooseJson(paths.routines, entriesSchema, WRITER_REREADS);
    if (damage && damage.reason !== 'it is empty') throw damageRefusal(damage);
    const changed = change(entries, usableRoutines(paths.routines, entries).value ?? []);
    if (!changed) return;
    keepComments(paths.routines);
    writeJson(lock, paths.routines, changed);
  });
}
