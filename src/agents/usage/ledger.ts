import { appendFileSync, fstatSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder, namesIn, withFile } from '../../base/files/files.ts';
import type { Paths } from '../../base/settings/paths.ts';
import { localStamp } from '../../base/time.ts';

// The record of model calls: one log for each local day, which any process appends to without a lock. A call gets a
// line when it begins and one when it ends, so one whose process was killed counts as a call of unknown cost.

export type Source = 'ask' | 'webhook' | 'run' | 'routine' | 'summary';

export interface Entry {
  /** A `part` is a cost that a coding agent reported during the call, or a guess at one. */
  state: 'begun' | 'part' | 'ended';
  /** When the call began, on each of its lines. */
  ts: number;
  source: Source;
  /** An id from chat-names.ts. */
  chat?: string;
  run?: string;
  routine?: string;
  model: string;
  /** The model on its `begun` line, if another one answered. */
  asked?: string;
  /** It costs nothing however it ends, as on the user's own hardware. */
  free?: true;
  input?: number;
  output?: number;
  cached?: number;
  /** In US dollars. Absent when it is not known. */
  cost?: number;
  /** A change to the guess that budgets count while the cost is unknown. It is negative once the cost is known. */
  guess?: number;
  failed?: true;
}

/** Not in the cache folder, which may be emptied. */
export const usageFolder = ({ config }: Paths): string => join(config, 'usage');

export const dayOf = (seconds: number): string => localStamp(seconds).slice(0, 10);

export const dayPath = (folder: string, day: string): string => join(folder, `${day}.jsonl`);

/** Oldest first. */
export function recordedDays(folder: string): string[] {
  return namesIn(folder)
    .flatMap((name) => /^\d{4}-\d\d-\d\d(?=\.jsonl$)/.exec(name) ?? [])
    .sort();
}

/** Gives the size of the day's log before and after. */
export function appendEntry(folder: string, day: string, entry: Entry): [before: number, after: number] {
  // The leading newline ends any partial line that a killed writer has left.
  const line = `\n${JSON.stringify(entry)}\n`;
  return inFolder(folder, () =>
    withFile(dayPath(folder, day), 'a', (descriptor) => {
      appendFileSync(descriptor, line);
      const { size } = fstatSync(descriptor);
      return [size - Buffer.byteLength(line), size];
    }),
  );
}
