import { orUndefined, Refusal } from '../refusal.ts';
import type { MergedEnv } from './env-files.ts';
import type { OnBadValue } from './variables.ts';

const STARTED_IN = process.env.TZ;

function setZone(zone: string | undefined): void {
  if (zone === undefined) delete process.env.TZ;
  else if (zone !== process.env.TZ) process.env.TZ = zone;
}

/** A time zone's canonical name, or undefined if there is no such zone. */
export function zoneNamed(name: string): string | undefined {
  return orUndefined(() => new Intl.DateTimeFormat('en', { timeZone: name.trim() }).resolvedOptions().timeZone);
}

/** Node reads TZ from its own environment only, so one from a settings file is put there. */
export function applyTimeZone({ env, sources }: MergedEnv, onBad?: OnBadValue): void {
  const zone = sources.TZ && env.TZ?.trim();
  if (zone || process.env.TZ !== STARTED_IN) setZone(zone || STARTED_IN);
  // Node treats an unknown zone as UTC. Intl is slow to load, so validate the name only when the offset is zero.
  if (!zone || new Date().getTimezoneOffset() !== 0) return;
  const known = zoneNamed(zone);
  setZone(known ?? STARTED_IN);
  if (known) return;
  const message = `TZ must be a time zone such as Asia/Tokyo, not "${zone}"`;
  const refusal = new Refusal('invalid', message, `Change it in ${sources.TZ}.`);
  if (!onBad) throw refusal;
  onBad(refusal, 'TZ', sources.TZ);
}
