import { existsSync } from 'node:fs';
import type { Damage } from '../../base/files/damage.ts';
import { renameAside } from '../../base/files/files.ts';
import { type Loaded, readJson, updateJson } from '../../base/files/json-file.ts';
import { withLock } from '../../base/files/lock.ts';
import type { Paths } from '../../base/settings/paths.ts';
import { type Beat, type Heartbeat, heartbeatSchema } from '../../heartbeat/heartbeat.ts';
import type { Routine } from '../../routines/routine.ts';
import { readRoutines, type StoredRoutines, updateRoutines, withEnabled } from '../../routines/routine-store.ts';

/** Passes a file's content to `store`, then renames the file so that it is not merged again. */
async function mergeFile<T>(
  path: string,
  read: () => { value?: T; damage?: Damage },
  notes: string[],
  store: (value: T) => Promise<void>,
): Promise<void> {
  const loaded = read();
  if (loaded.value !== undefined) await store(loaded.value);
  // If it has changed meanwhile, it stays for the next merge.
  const isUnchanged = (): boolean => existsSync(path) && JSON.stringify(read()) === JSON.stringify(loaded);
  const kept = await withLock(path, () =>
    isUnchanged() ? renameAside(path, loaded.damage ? 'damaged' : 'merged') : undefined,
  );
  if (kept && loaded.damage) notes.push(`${path} is damaged (${loaded.damage.reason}). It is kept as ${kept}`);
}

interface Added {
  oldId: string;
  routine: Routine;
}

/** The stranded routines that `current` lacks. One whose id is taken by a different routine is renamed and disabled. */
function missingRoutines(stranded: Routine[], current: Routine[]): Added[] {
  const byId = new Map(current.map((routine) => [routine.id, routine]));
  const added: Added[] = [];
  for (const old of stranded) {
    const differs = (other: Routine | undefined): boolean =>
      other !== undefined && (other.schedule !== old.schedule || other.action !== old.action);
    let id = old.id;
    for (let copy = 2; differs(byId.get(id)); copy++) id = `${old.id}-${copy}`;
    if (byId.has(id)) continue;
    const routine = id === old.id ? old : { ...old, id, enabled: false };
    byId.set(id, routine);
    added.push({ oldId: old.id, routine });
  }
  return added;
}

/** Returns how many were added. */
export async function mergeRoutines(from: string, paths: Paths, notes: string[]): Promise<number> {
  let added: Added[] = [];
  const read = (): StoredRoutines => readRoutines({ ...paths, routines: from });
  await mergeFile(from, read, notes, async (stranded) => {
    await updateRoutines(paths, (entries, current) => {
      added = missingRoutines(stranded, current);
      if (added.length === 0) return undefined;
      return [...entries, ...added.map(({ routine }) => withEnabled(routine, routine.enabled))];
    });
  });
  for (const { oldId, routine } of added) {
    if (oldId === routine.id) continue;
    notes.push(`Routine ${oldId} is now ${routine.id}, and switched off: another routine has its name.`);
  }
  return added.length;
}

/** Returns how many entries the history gained. */
export async function mergeHeartbeat(from: string, to: string, notes: string[]): Promise<number> {
  const keyOf = ({ ts, activity, source }: Beat): string => JSON.stringify([ts, activity, source]);
  let added: Beat[] = [];
  const read = (): Loaded<Heartbeat> => readJson(from, heartbeatSchema);
  await mergeFile(from, read, notes, async (stranded) => {
    const { keptAside } = await updateJson(to, heartbeatSchema, (current) => {
      const own = current?.history ?? [];
      const known = new Set(own.map(keyOf));
      added = stranded.history.filter((beat) => !known.has(keyOf(beat)));
      const latest = current && current.ts >= stranded.ts ? current : { ...current, ...stranded };
      return { ...latest, history: [...own, ...added].sort((a, b) => a.ts - b.ts) };
    });
    if (keptAside) notes.push(`${to} was damaged. It is kept as ${keptAside}`);
  });
  return added.length;
}
