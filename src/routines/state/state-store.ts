import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { readJson, updateJson } from '../../base/files/json-file.ts';
import type { Routine } from '../routine.ts';
import { type RoutineState, routineStateSchema, versionOf } from './routine-state.ts';

const fileSchema = v.looseObject({ routines: v.array(routineStateSchema) });

export type RoutineStates = Map<string, RoutineState>;

const byId = (states: RoutineState[] = []): RoutineStates => new Map(states.map((state) => [state.id, state]));

/** A damaged file reads as empty. Counting then starts afresh, which can skip a catch-up but never repeat a run. */
export function readStates({ settings }: Context): RoutineStates {
  return byId(readJson(settings.paths.routineStates, fileSchema).value?.routines);
}

/** `change` edits the map under the lock. The file is written only if that made a difference. */
export async function updateStates<T>({ settings }: Context, change: (states: RoutineStates) => T): Promise<T> {
  let result: T | undefined;
  await updateJson(settings.paths.routineStates, fileSchema, (file = { routines: [] }) => {
    const states = byId(file.routines);
    result = change(states);
    const routines = [...states.values()];
    return JSON.stringify(routines) === JSON.stringify(file.routines) ? undefined : { ...file, routines };
  });
  return result as T;
}

export function updateState(
  context: Context,
  id: string,
  change: (state: RoutineState) => RoutineState,
): Promise<void> {
  return updateStates(context, (states) => void states.set(id, change(states.get(id) ?? { id })));
}

/** The grants in an agent's file apply only to a routine that a person is known to have added. */
export function isAddedByPerson(context: Context, routine: Routine): boolean {
  return readStates(context).get(routine.id)?.by_person === versionOf(routine);
}
