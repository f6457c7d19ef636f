import * as v from 'valibot';
import { type Routine, routineSchema } from '../domain/routine.ts';
import { type Loaded, readJson } from './json-file.ts';
import type { Paths } from './paths.ts';

export const routinesSchema = v.array(routineSchema);

export function readRoutines(paths: Paths): Loaded<Routine[]> {
  return readJson(paths.routines, routinesSchema);
}
