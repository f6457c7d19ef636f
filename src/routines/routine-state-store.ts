import * as v from 'valibot';
import { readJson, updateJson } from '../base/files/json-file.ts';
import type { Routine } from './routine.ts';
import { type RoutineState, routineStateSchema, versionOf } from './routine-state.ts';
import { statePath } from './state-path.ts';

const fileSchema = v.looseObject({ routines: v.array(routineStateSchema) });

export type RoutineStates = Map<string, RoutineState>;

const byId = (states: RoutineState[] = []): RoutineStates => new Map(states.map((state) => [state.id, state]));

/** A damaged file reads as empty. Counting then starts afresh, which can skip a catch-up but never repeat a run. */
export function readStates(cache: string): RoutineStates {
  return byId(readJson(statePath(cache), fileSchema).value?.routines);
}

/** `change` edits the map under the lock. The file is written only if that made a difference. */
export async function updateStates<T>(cache: string, change: (states: RoutineStates) => T): Promise<T> {
  let result: T | undefined;
  await updateJson(statePath(cache), fileSchema, (file = { routines: [] }) => {
    const states = byId(file.routines);
    result = change(states);
    const routines = [...states.values()];
    return JSON.stringify(routines) === JSON.stringify(file.routines) ? undefined : { ...file, routines };
  });
  return result as T;
}

export function updateState(cache: string, id: string, change: (state: RoutineState) => RoutineState): Promise<void> {
  return updateStates(cache, (states) => void states.set(id, change(states.get(id) ?? { id })));
}

/** An agent's own grants hold only in a routine that a person is known to have added. */
export function isAddedByPerson(cache: string, routine: Routine): boolean {
  return readStates(cache).get(routine.id)?.by_person === versionOf(routine);
}
