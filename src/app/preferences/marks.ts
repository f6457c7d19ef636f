import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { readJson, updateJson } from '../../base/files/json-file.ts';
import { type Marks, marksSchema } from './schema.ts';

/** The limit for read marks, and for dismissals. A chat whose mark is dropped just shows as unread again. */
const MOST_MARKS = 5000;

const marksPath = (context: Context): string => join(context.settings.paths.cache, 'dashboard-marks.json');

export function readMarks(context: Context): Marks | undefined {
  return readJson(marksPath(context), marksSchema).value;
}

function merged(ours: Marks['read'], theirs: Marks['read'] = {}): Marks['read'] {
  const all = Object.entries({ ...theirs, ...ours }).map(
    ([key, time]) => [key, Math.max(time, theirs[key] ?? 0)] as const,
  );
  return Object.fromEntries(all.sort((a, b) => b[1] - a[1]).slice(0, MOST_MARKS));
}

export function mergedMarks(ours: Marks, stored: Marks | undefined): Marks {
  return {
    since: stored?.since ?? ours.since,
    read: merged(ours.read, stored?.read),
    dismissed: merged(ours.dismissed, stored?.dismissed),
  };
}

/** Changes whenever the stored marks do. */
export function marksStamp(context: Context): number | undefined {
  return statSync(marksPath(context), { throwIfNoEntry: false })?.mtimeMs;
}

/** Adds to what is stored, since another dashboard may be open. */
export async function saveMarks(context: Context, marks: Marks): Promise<void> {
  await updateJson(marksPath(context), marksSchema, (stored) => mergedMarks(marks, stored));
}
