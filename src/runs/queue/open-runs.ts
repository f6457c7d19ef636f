import { join } from 'node:path';
import * as v from 'valibot';
import { readJson, updateJson } from '../../base/files/json-file.ts';
import { identitySchema } from '../../base/processes/process-identity.ts';

// `.open-runs` has a *claim* for each attempt that is admitted and has not yet ended and posted its result, oldest
// first. This list is the queue, and slots are given out under its lock. It also lets any process find what needs
// mending without scanning the records.

const claimSchema = v.looseObject({
  id: v.string(),
  attempt: v.number(),
  /** The process that is admitting or starting the attempt, and then its worker. */
  starter: identitySchema,
  /** Absent while it has a slot. `queued` has not had one yet, and `aside` gave its slot up to wait for the person. */
  state: v.optional(v.picklist(['queued', 'aside'])),
  /** The runs that it waits for while it is queued. */
  after: v.optional(v.array(v.string())),
});
const listSchema = v.array(claimSchema);

export type Claim = v.InferOutput<typeof claimSchema>;

const listPath = (folder: string): string => join(folder, '.open-runs');

export function readClaims(folder: string): Claim[] {
  return readJson(listPath(folder), listSchema).value ?? [];
}

/** `change` returns undefined to write nothing. */
export async function updateClaims(folder: string, change: (claims: Claim[]) => Claim[] | undefined): Promise<void> {
  await updateJson(listPath(folder), listSchema, (claims) => change(claims ?? []));
}

export function isSameAttempt(one: Pick<Claim, 'id' | 'attempt'>, other: Pick<Claim, 'id' | 'attempt'>): boolean {
  return one.id === other.id && one.attempt === other.attempt;
}

export function changeClaim(
  folder: string,
  which: Pick<Claim, 'id' | 'attempt'>,
  change: Partial<Claim>,
): Promise<void> {
  return updateClaims(folder, (claims) =>
    claims.map((claim) => (isSameAttempt(claim, which) ? { ...claim, ...change } : claim)),
  );
}

/** The place of each queued run, from 1. */
export function queuePlaces(folder: string): Map<string, number> {
  const queued = readClaims(folder).filter(({ state }) => state === 'queued');
  return new Map(queued.map(({ id }, index) => [id, index + 1]));
}

/** The queued runs that wait for the run `id`. */
export function dependentsOf(claims: Claim[], id: string): string[] {
  return claims.filter(({ state, after }) => state === 'queued' && after?.includes(id)).map((claim) => claim.id);
}
