import { linkSync } from 'node:fs';
import type * as v from 'valibot';
import { damageRefusal } from '../../domain/damage.ts';
import { type Beat, heartbeatSchema } from '../../domain/heartbeat.ts';
import type { Routine } from '../../domain/routine.ts';
import { readJson, updateJson } from '../../system/json-file.ts';
import { withLock } from '../../system/lock.ts';
import { routinesSchema } from '../../system/routine-store.ts';
import { moveAside } from './set-aside.ts';

/** Hands a file's content to `store`, then retires the file under a name that nothing reads. */
async function drain<T>(
  path: string,
  schema: v.GenericSchema<unknown, T>,
  notes: string[],
  store: (value: T) => Promise<void>,
): Promise<void> {
  const { value, damage } = readJson(path, schema);
  if (damage)
    notes.push(
      `${path} is damaged (${damage.reason}). It is kept as ${await moveAside(path, () => readJson(path, schema).damage)}`,
    );
  if (value === undefined) return;
  await store(value);
  await withLock(path, (lock) => {
    // If it has changed meanwhile, it stays for the next merge.
    if (JSON.stringify(readJson(path, schema).value) !== JSON.stringify(value)) return;
    linkSync(path, `${path}.merged-${Date.now()}`);
    lock.remove(path);
  });
}

/** Gives how many were added. One whose name is taken by another routine gets a new name, and is switched off. */
export async function mergeRoutines(from: string, to: string, notes: string[]): Promise<number> {
  let added: [old: string, routine: Routine][] = [];
  await drain(from, routinesSchema, notes, async (stranded) => {
    await updateJson(to, routinesSchema, (current = [], damage) => {
      if (damage) throw damageRefusal(damage);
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
      return added.length > 0 ? [...current, ...added.map(([, routine]) => routine)] : undefined;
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
  await drain(from, heartbeatSchema, notes, async (stranded) => {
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
