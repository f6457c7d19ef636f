import { Refusal } from '../refusal.ts';

/** A file that is there but cannot be used. */
export interface Damage {
  path: string;
  reason: string;
  /** When it was last written, if that is known. */
  modified?: number;
}

export function damageRefusal({ path, reason }: Damage): Refusal {
  return new Refusal('damaged', `${path} is damaged: ${reason}`, 'Repair it, or run `arka doctor` for the ways out.');
}

/** For a write that found a damaged file, and backed it up as `keptAside` before replacing it. */
export function keptAsideNote(keptAside: string | undefined): string | undefined {
  return keptAside && `The file that was there is damaged. It is kept as ${keptAside}`;
}
