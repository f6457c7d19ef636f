import { join } from 'node:path';

/** On its own, so that every command can look at the file without loading what reads it. */
export function statePath(cache: string): string {
  return join(cache, 'routines-state.json');
}
