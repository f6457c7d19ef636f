import { join } from 'node:path';
import * as v from 'valibot';
import { readJson, updateJson } from '../base/files/json-file.ts';

// The attempts that have begun and are not yet both ended and delivered. Spawns take their slot by adding to this
// list under its lock, and any process can find what needs mending here without scanning the records.

const claimSchema = v.object({
  id: v.string(),
  attempt: v.number(),
  /** The process that is starting the attempt, and then its worker. It holds the slot while no record tells more. */
  starter: v.object({ pid: v.number(), start: v.string() }),
});
const listSchema = v.array(claimSchema);

export type Claim = v.InferOutput<typeof claimSchema>;

const listPath = (folder: string): string => join(folder, '.open-runs');

export function readClaims(folder: string): Claim[] {
  return readJson(listPath(folder), listSchema).value ?? [];
}

export async function updateClaims(folder: string, change: (claims: Claim[]) => Claim[]): Promise<void> {
  await updateJson(listPath(folder), listSchema, (claims) => change(claims ?? []));
}
