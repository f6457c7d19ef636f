import * as v from 'valibot';
import { type Damage, damageRefusal } from '../base/files/damage.ts';
import { readJson, updateJson } from '../base/files/json-file.ts';
import type { Paths } from '../base/settings/paths.ts';
import { type Routine, routineSchema } from './routine.ts';

/** Entries are checked one by one, so that a slip in one hides no other, and is written back as it was. */
const entriesSchema = v.array(v.unknown());

export interface StoredRoutines {
  /** Absent when the file is missing or cannot be read at all. */
  value?: Routine[];
  /** Beside a value, it names the entries that were left out. */
  damage?: Damage;
}

function usableRoutines(path: string, entries: unknown[]): StoredRoutines {
  const routines = new Map<string, Routine>();
  const faults: string[] = [];
  entries.forEach((entry, index) => {
    const { success, output, issues } = v.safeParse(routineSchema, entry);
    if (!success) faults.push(`entry ${index + 1} has no usable ${v.getDotPath(issues[0]) ?? 'fields'}`);
    else if (routines.has(output.id)) faults.push(`entry ${index + 1} repeats the id ${output.id}`);
    else routines.set(output.id, output);
  });
  const reason = faults.slice(0, 3).join('; ') + (faults.length > 3 ? `; and ${faults.length - 3} more` : '');
  return { value: [...routines.values()], damage: reason ? { path, reason } : undefined };
}

export function readRoutines(paths: Paths): StoredRoutines {
  const { value, damage } = readJson(paths.routines, entriesSchema);
  return value ? usableRoutines(paths.routines, value) : { damage };
}

export function hasId(entry: unknown, id: string): entry is Record<string, unknown> {
  return typeof entry === 'object' && entry !== null && 'id' in entry && String(entry.id) === id;
}

/** Changes the entries as they are stored. A file with a stray comma is refused: replacing it would end every routine. */
export async function updateRoutines(
  paths: Paths,
  change: (entries: unknown[], routines: Routine[]) => unknown[] | undefined,
): Promise<void> {
  await updateJson(paths.routines, entriesSchema, (entries = [], damage) => {
    if (damage && damage.reason !== 'it is empty') throw damageRefusal(damage);
    return change(entries, usableRoutines(paths.routines, entries).value ?? []);
  });
}
