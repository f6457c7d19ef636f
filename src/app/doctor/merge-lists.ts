import { existsSync } from 'node:fs';
import type { Damage } from '../../base/files/damage.ts';
import { renameAside } from '../../base/files/files.ts';
import { type Loaded, readJson, updateJson } from '../../base/files/json-file.ts';
import { withLock } from '../../base/files/lock.ts';
import type { Paths } from '../../base/settings/paths.ts';
import { type Beat, type Heartbeat, heartbeatSchema } from '../../heartbeat/heartbeat.ts';
import type { Routine } from '../../routines/routine.ts';
import { readRoutines, type StoredRoutines, updateRoutines, withEnabled } from '../../routines/routine-store.ts';

/** Hands what can be read of a file to `store`, then retires the file under a name that nothing reads. */
async function drain<T>(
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

/** Gives how many were added. One whose name is taken by another routine gets a new name, and is switched off. */
export async function mergeRoutines(from: string, paths: Paths, notes: string[]): Promise<number> {
  let added: [old: string, routine: Routine][] = [];
  const read = (): StoredRoutines => readRoutines({ ...paths, routines: from });
  await drain(from, read, notes, async (stranded) => {
    await updateRoutines(paths, (entries, current) => {
      const byId = new Map(current.map((routine) => [routine.id, routine]));
      added = [];
      for (const routine of stranded) {
        const differs = (other: Routine | undefined): boolean =>
          other !== undefined && (other.schedule !== routine.schedule || other.action !== routine.action);
        let id = routine.id;
        for (let copy = 2; differs(byId.get(id)); copy++) id = `${routine.id}-${copy}`;
        if (byId.has(id)) continue;
        const kept = id === routine.id ? routine : { ...routine, id, enabled: false };
        byId.set(id, kept);
        added.push([routine.id, kept]);
      }
      return added.length > 0
        ? [...entries, ...added.map(([, routine]) => withEnabled(routine, routine.enabled))]
        : undefined;
    });
  });
  for (const [old, { id }] of added) {
    if (old !== id) notes.push(`Routine ${old} is now ${id}, and switched off: another routine has its name.`);
  }
  return added.length;
}

/** Gives how many entries the history gained. */
export async function mergeHeartbeat(from: string, to: string, notes: string[]): Promise<number> {
  const keyOf = ({ ts, activity, source }: Beat): string => JSON.stringify([ts, activity, source]);
  let added: Beat[] = [];
  const read = (): Loaded<Heartbeat> => readJson(from, heartbeatSchema);
  await drain(from, read, notes, async (stranded) => {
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
